//! End-to-end tests of the real binary, each in a scratch folder.
//!
//! The ignored ones take longer, or need the data sets in the folder that `ASPECTNEWS_DATA` names.

mod ablations;
mod analyses;
mod annotate;
mod annotate_server;
mod ask;
mod bad_input;
mod baselines;
mod buckets;
#[cfg(all(unix, feature = "cluster"))]
mod cluster;
mod devices;
mod downloads;
mod evaluate;
mod functions;
#[cfg(unix)]
mod kills;
mod leases;
#[cfg(unix)]
mod mishaps;
mod news;
mod oracle;
mod own_data;
mod plus;
mod promises;
mod querying;
mod reading;
mod real_data;
mod references;
mod released_api;
mod report;
mod review;
mod running;
mod score;
mod scratch;
#[cfg(all(unix, feature = "cluster"))]
mod soak;
mod stored;
mod summarize;
mod teach;
mod teacher;
#[cfg(target_os = "linux")]
mod terminal;
mod upkeep;
