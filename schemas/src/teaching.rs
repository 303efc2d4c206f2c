//! What was taught with `teach` and `review`. This table belongs to the store, not to a run.

use aspectnews_pipeline::table;

table! {
    /// Every answer that was given while teaching, in order. A later one on the same sentence
    /// replaces the same teacher's earlier one.
    pub struct TaughtAnswer in "answers" {
        /// The question.
        pub question: String,
        /// Its place among the question's answers, from 1.
        pub number: u32,
        /// The document.
        pub document_id: String,
        /// The sentence's position; null for an answer on the whole document.
        pub position: Option<u32>,
        /// The sentence.
        pub text: Option<String>,
        /// yes, no, silent (the document says nothing) or withdrawn.
        pub answer: String,
        /// The chance that the model gave it beforehand, 0 to 1.
        pub confidence: f64,
        /// person, or model-labelled.
        pub source: String,
        /// The language model that answered, if one did.
        pub model: Option<String>,
        /// When, in UTC, as RFC 3339.
        pub answered_at: String,
    }
}
