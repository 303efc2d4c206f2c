//! Collects labels for a new aspect: sentence ratings as in ASPECTNEWS, and summaries by the
//! workflows of the Pin-Refine paper, with that paper's analysis.
//!
//! A [`Study`] is an append-only list of events in a store's `people/` area. Its tables, its exports
//! and its analysis are all computed from them. `docs/annotate.md` has the rules and the format.
//!
//! A [`Review`] is the page on which one person corrects the grid of `ask`, and so teaches it. Its
//! [`Answers`] are kept in the same area.

mod analysis;
mod answer;
mod answers;
mod assign;
mod crowd;
mod document;
mod error;
mod exclusion;
mod journal;
mod labels;
mod log;
mod plan;
mod progress;
mod review;
mod revision;
mod roster;
mod server;
mod settings;
mod state;
mod study;
mod study_file;
mod tables;
mod task;
mod turk;
mod verify;
mod view;
mod web;

pub use answers::Answers;
pub use error::{Error, Result};
pub use labels::LabelSource;
pub use plan::Plan;
pub use review::{Review, ReviewServer};
pub use server::{Address, Server};
pub use study::Study;
pub use tables::{list_tables, register_tables};
pub use turk::{Imported, TurkBatch};
pub use verify::verify;
