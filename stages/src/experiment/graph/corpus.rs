//! `ingest` and `filter`.

use aspectnews_pipeline::{Step, StepId};
use aspectnews_schemas::*;

use super::Builder;
use crate::datasets::aspectnews::{HIGHLIGHTS, IngestHighlights};
use crate::datasets::{DataSet, MAIN};
use crate::experiment::estimate::Workload;
use crate::experiment::sources::Found;
use crate::filter::{Embed, Gather, Rank, Screen, Select};
use crate::ingest::{CORPUS, IngestArticles};
use crate::shared::eval_set::Gold;
use crate::shared::names::Stage;

pub(super) struct Ingested {
    pub articles: StepId,
    pub evaluation: StepId,
    pub highlights: StepId,
}

impl Ingested {
    pub fn over_articles(&self, step: Step) -> Step {
        step.unit("articles").reads::<Article>(&self.articles).reads::<Sentence>(&self.articles)
    }
}

pub(super) struct Filtered {
    /// Writes `screening` and `eval_matches`.
    pub screen: StepId,
    pub corpus: StepId,
    /// Writes `domain_scores`, where the profile has domains.
    pub ranking: Option<StepId>,
}

impl Builder<'_> {
    pub(super) fn ingest(&mut self) -> Ingested {
        let ingest = &self.settings.profile.ingest;
        let evaluation = self.ingest_set(&MAIN, "ingest/evaluation", None);

        let need = HIGHLIGHTS.called(&ingest.evaluation);
        let highlights = IngestHighlights { source: self.sources.files(&need) };
        let highlights = Stage::Ingest.global("ingest/highlights", highlights);
        let highlights = self.add_needing(Some(need), highlights.writes::<EvalHighlights>());

        let need = CORPUS.called(&ingest.corpus);
        let articles = IngestArticles::new(ingest, self.sources.files(&need));
        let articles = Stage::Ingest.map("ingest/articles", articles).unit("articles");
        let articles = articles.writes::<Article>().writes::<Sentence>().writes::<Reject>();
        Ingested { evaluation, highlights, articles: self.add_needing(Some(need), articles) }
    }

    pub(super) fn files_of(&self, set: &DataSet) -> Found {
        let need = (set.source)(&self.settings.profile);
        self.sources
            .files(&need.unwrap_or_else(|| CORPUS.called(&self.settings.profile.ingest.corpus)))
    }

    /// A set with no files of its own reads the articles of `corpus`.
    pub(super) fn ingest_set(
        &mut self,
        set: &DataSet,
        name: &str,
        corpus: Option<&Ingested>,
    ) -> StepId {
        let profile = &self.settings.profile;
        let (need, mut step) =
            ((set.source)(profile), (set.ingest)(name, profile, self.files_of(set)));
        if let (None, Some(corpus)) = (&need, corpus) {
            step = corpus.over_articles(step);
        }
        let step = match set.gold {
            Gold::Ratings => step.writes::<EvalSentence>().writes::<Annotation>(),
            Gold::References => step.writes::<EvalSentence>().writes::<ReferenceSummary>(),
        };
        self.add_needing(need, step.writes::<Reject>())
    }

    pub(super) fn filter(&mut self, ingested: &Ingested) -> Filtered {
        let profile = &self.settings.profile;
        let crate::profile::Filter {
            min_sentence_words,
            min_sentences,
            max_sentences,
            max_train_articles,
            max_ranked_articles,
            ..
        } = profile.filter;

        let screen = ingested.over_articles(
            Stage::Filter.map("filter/screen", Screen { min_sentence_words, min_sentences }),
        );
        let screen = screen.reads::<EvalSentence>(&ingested.evaluation);
        let screen =
            self.add(screen.writes::<Screening>().writes::<EvalMatch>().writes::<Reject>());
        let select = Stage::Filter
            .global("filter/select", Select { max_train_articles, seed: profile.seed });
        let select =
            self.add(select.reads::<Screening>(&screen).writes::<Selection>().writes::<Reject>());
        let gather = Gather {
            min_sentence_words,
            max_sentences,
            shard_articles: profile.ingest.shard_articles,
        };
        let gather = ingested.over_articles(Stage::Filter.map("filter/corpus", gather));
        let corpus = self.add(gather.reads::<Selection>(&select).writes::<CorpusArticle>());

        let mut ranking = None;
        if !profile.domains.is_empty() && max_ranked_articles.or_max() > 0 {
            let (encoder, need) = self.encoder(&profile.filter.model);
            let embed = ingested.over_articles(Stage::Filter.map(
                "filter/embeddings",
                Embed { encoder: encoder.clone(), max_ranked_articles, max_sentences },
            ));
            let embed = self.add_needing(need.clone(), embed.writes::<ArticleEmbedding>());
            self.estimate(&embed, Workload::Embedding);
            let rank = Stage::Filter
                .global("filter/domains", Rank { encoder, domains: profile.domains.clone() });
            let rank = rank.reads::<ArticleEmbedding>(&embed).writes::<DomainScore>();
            ranking = Some(self.add_needing(need, rank));
        }
        Filtered { screen, corpus, ranking }
    }
}
