//! What the commands other than `run` borrow from the experiment.

pub mod adapt;
pub(crate) mod cache;
pub mod functions;
pub mod labelled;
pub mod models;
pub mod score;
pub mod teacher;
