//! Teaching the model `ask` one question, from yes and no.
//!
//! [`Studied`] documents make a [`Corpus`]. A [`Pupil`] picks the sentence of it that it would
//! learn most from, hears a [`Judgment`], and refits in milliseconds.

mod corpus;
mod fit;
mod judgment;
mod logistic;
mod pupil;
mod verdicts;

pub use self::corpus::{Corpus, Guess, MAX_TEACHING_SENTENCES, Spot, Studied};
pub use self::judgment::{Judgment, Verdict};
pub use self::pupil::{Progress, Pupil};
pub use self::verdicts::Found;
