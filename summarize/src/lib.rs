//! Summaries of documents by the aspect that a reader cares about, in the documents' own sentences.
//!
//! ```
//! use aspectnews_summarize::{Aspect, Document, Length, Request, Summarizer};
//!
//! let text = "Ann Lee sold shares in a mine that did not exist. Her office was above a bakery. \
//!             The judge sent her to prison for six years.";
//! let request = Request {
//!     aspects: vec![Aspect::keywords(&["punishment"])],
//!     length: Length::Sentences(1),
//!     ..Request::default()
//! };
//! let result = Summarizer::new()?.summarize(Document::from_text("lee", text)?, &request)?;
//! let summary = result.summaries[0].text(&result.document);
//! assert_eq!(summary, "The judge sent her to prison for six years.");
//! # Ok::<(), aspectnews_summarize::Error>(())
//! ```
//!
//! - [`Document`] is text split into sentences. [`Documents`] reads many from [`Source`]s.
//! - [`Request`] says what is wanted, and [`Summarizer`] answers it for one document.
//! - [`Batch`] answers it for many, with triage and a [`Cache`]. [`Format`] writes the results.
//! - [`Batch::ask`] puts questions to them with an [`AskModel`], and leaves a blank where a document
//!   is silent. [`teaching`] improves that model from yes and no, and [`evaluation`] scores any.
//! - [`Readers`] are other machines that read a batch's documents.
//! - [`Blend`] is `aosumm-plus`, and adapts to a few labelled documents.
//! - A [`Scorer`] gives the bare scores, and [`records`] the rows of any table.

mod asking;
mod batch;
mod console;
mod destination;
mod encoder;
pub mod evaluation;
mod job;
mod language;
mod novelty;
mod output;
mod pool;
mod remote;
mod request;
mod scorers;
mod selection;
mod signals;
mod structure;
mod summarizer;
mod system;
pub mod teaching;
mod trim;

#[cfg(test)]
mod tests;

pub use asking::Asking;
pub use aspectnews_read::{
    Context, Document, Documents, Error, MAX_BYTES, MAX_SENTENCES, Place, ReadOptions, Result,
    Role, Source, records, split_keywords,
};
pub use batch::{Batch, Cache, Event, Tally};
pub use destination::{Destination, resolved};
pub use job::Job;
pub use output::{Format, Layout, Writer, citation, shade};
pub use remote::{Portion, Readers};
pub use request::{Aspect, Length, Note, Request, Summarized, Summary, Triage, one_line};
pub use scorers::ask::{AskModel, VectorCache, question_key};
pub use scorers::blend::{
    Adapted, Blend, BlendModel, BlendWeights, CUES, CrossValidation, Cues, Labelled,
};
pub use scorers::semantic::{Semantic, SemanticWeights};
pub use scorers::{Model, Scorer, Scores};
pub use summarizer::{Reading, Settings, Summarizer};
pub use system::System;
pub use trim::Kept;
