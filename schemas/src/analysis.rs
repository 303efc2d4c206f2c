//! The paper's analyses, beyond the scores of its systems.

use aspectnews_pipeline::table;

table! {
    /// What the annotations are like: the paper's Tables 2, 3 and 4.
    pub struct AnnotationStat in "annotation_stats" {
        /// The evaluation set.
        pub dataset: String,
        /// An aspect; all, for agreement.
        pub aspect: String,
        /// articles; sentences (in an annotation); words (in a selected sentence); agreement_N (the
        /// percentage of votes on sentences with N votes); stdref_jaccard (0 to 1) and
        /// stdref_exact_match (0 to 100), of stdref with the three sentences with most votes.
        pub statistic: String,
        /// Its value.
        pub value: f64,
        /// The low end of the 95% bootstrap interval.
        pub ci_low: f64,
        /// Its high end.
        pub ci_high: f64,
        /// How many articles the value rests on.
        pub articles: u32,
    }
}

table! {
    /// Paired bootstrap tests, in both directions: every two systems on the mean of the aspects,
    /// and on each aspect too where one is aosumm or an ablation's baseline.
    pub struct Difference in "differences" {
        /// The evaluation set.
        pub dataset: String,
        /// all, tuning or test.
        pub subset: String,
        /// A system.
        pub system: String,
        /// The system that it is compared with.
        pub baseline: String,
        /// An aspect, or mean.
        pub aspect: String,
        /// f1, overlap, gain, rougeL or qt_rougeL.
        pub metric: String,
        /// The system's figure less the baseline's, on the articles that both summarized.
        pub difference: f64,
        /// The low end of its 95% interval.
        pub ci_low: f64,
        /// Its high end.
        pub ci_high: f64,
        /// Two-sided, with no correction for the number of tests.
        pub p_value: f64,
        /// How many articles it rests on.
        pub articles: u32,
    }
}

table! {
    /// Phrases in abstractive summaries that the article lacks: the two that the paper's section 6
    /// counts, and the three-word phrases that recur most.
    pub struct Phrase in "unsupported_phrases" {
        /// The evaluation set.
        pub dataset: String,
        /// An abstractive system.
        pub system: String,
        /// The aspect whose keywords it was given.
        pub aspect: String,
        /// In lower case, without punctuation.
        pub phrase: String,
        /// How often the summaries hold it, which is what the paper counts.
        pub occurrences: u32,
        /// The low end of that count's 95% bootstrap interval.
        pub ci_low: f64,
        /// Its high end.
        pub ci_high: f64,
        /// How many of the occurrences are in summaries of articles that lack it.
        pub unsupported: u32,
        /// How many summaries were searched.
        pub summaries: u32,
    }
}

table! {
    /// A keyword search of the ranked articles for each domain's name.
    pub struct DomainMention in "domain_mentions" {
        /// The domain.
        pub domain: String,
        /// An article that names it.
        pub article_id: String,
        /// How often, in any case, in the sentences that the article is ranked by.
        pub mentions: u32,
    }
}

table! {
    /// How many of a domain's evaluation articles each way of ranking puts in the top 1%.
    pub struct Retrieval in "retrieval" {
        /// The domain.
        pub domain: String,
        /// exemplar (`domain_scores`) or keyword (`domain_mentions`).
        pub method: String,
        /// How many articles were ranked.
        pub ranked: u32,
        /// How many of them make the top 1%.
        pub cutoff: u32,
        /// The domain's evaluation articles that are among the ranked.
        pub targets: u32,
        /// Those of them in the top 1%.
        pub found: u32,
        /// found / targets, 0 to 100.
        pub share: f64,
        /// The low end of its 95% bootstrap interval.
        pub ci_low: f64,
        /// Its high end.
        pub ci_high: f64,
    }
}

table! {
    /// How well each system answers the questions of each labelled genre.
    pub struct GenreMetric in "genre_metrics" {
        /// The labelled file, or mean.
        pub genre: String,
        /// The system, with the number of answers that it was taught from.
        pub system: String,
        /// map, precision or recall (at 3), cells_right, calibration_error or right_near_80.
        pub metric: String,
        /// How many requests it is taken over.
        pub requests: u32,
        /// 0 to 100.
        pub value: f64,
        /// The low end of its 95% bootstrap interval.
        pub ci_low: f64,
        /// Its high end.
        pub ci_high: f64,
        /// Its difference from bm25's.
        pub difference: Option<f64>,
        /// The low end of that difference's paired interval.
        pub difference_low: Option<f64>,
        /// Its high end.
        pub difference_high: Option<f64>,
    }
}
