//! Every table's row type and Arrow schema, declared once.
//!
//! The doc comments are the notes that `aspectnews tables` prints. Positions count from 0 and ranks
//! from 1.

mod analysis;
mod corpus;
mod evaluation;
mod study;
mod teaching;
mod training;

pub use analysis::*;
pub use corpus::*;
pub use evaluation::*;
pub use study::*;
pub use teaching::*;
pub use training::*;

use aspectnews_pipeline::{Row, TableInfo, table};

table! {
    /// What a stage dropped, and why.
    pub struct Reject in "rejects" {
        /// The stage that dropped it.
        pub stage: String,
        /// The article's id, or its place in the source where it has none.
        pub article_id: String,
        /// A short phrase, the same for all rows with the same cause.
        pub reason: String,
        /// What is particular to this row.
        pub detail: Option<String>,
    }
}

impl Reject {
    /// The reason in a row that names a whole system or data set, and says in its detail why it has
    /// no results.
    pub const NOT_RUN: &str = "not run";

    pub fn new(stage: &str, article_id: &str, reason: &str, detail: Option<String>) -> Self {
        Self {
            stage: stage.to_owned(),
            article_id: article_id.to_owned(),
            reason: reason.to_owned(),
            detail,
        }
    }
}

/// Every table of a run, in the order of the stages that write them.
pub fn tables() -> Vec<TableInfo> {
    vec![
        Article::info(),
        Sentence::info(),
        EvalSentence::info(),
        Annotation::info(),
        ReferenceSummary::info(),
        EvalHighlights::info(),
        Url::info(),
        Screening::info(),
        EvalMatch::info(),
        Selection::info(),
        CorpusArticle::info(),
        Section::info(),
        ArticleEmbedding::info(),
        DomainScore::info(),
        TermCount::info(),
        TermStat::info(),
        Keyword::info(),
        Mixture::info(),
        Sample::info(),
        Label::info(),
        Example::info(),
        SentenceCues::info(),
        TrainLog::info(),
        Prediction::info(),
        Summary::info(),
        Score::info(),
        Metric::info(),
        Difference::info(),
        AnnotationStat::info(),
        Phrase::info(),
        DomainMention::info(),
        Retrieval::info(),
        GenreMetric::info(),
        Reject::info(),
    ]
}
