//! Studies through the public API and over HTTP. Every answer here is scripted test data.

mod assignment;
mod crowd;
mod exclusion;
mod guards;
mod judging;
mod lab;
mod spans;
mod statistics;
mod stored;
mod study_file;
mod turk;
