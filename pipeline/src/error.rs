//! The engine's errors: what went wrong, where, and what to do.

use std::io;

pub type Result<T, E = Error> = std::result::Result<T, E>;

// A cause is part of the message and not a `source`, so that the advice stays on the last line
// however a caller prints the chain.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cannot {action} {path}: {cause}\n  {}", disk_advice(.cause))]
    Disk { action: &'static str, path: String, cause: io::Error },

    #[error("cannot {action} {path}: {cause}\n  {}", s3_advice(.cause))]
    S3 { action: &'static str, path: String, cause: Box<object_store::Error> },

    #[error(
        "no credentials for {location}\n  set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, \
         or name a profile of ~/.aws in AWS_PROFILE\n  or pass --s3-instance-role to use this machine's role"
    )]
    NoCredentials { location: String },

    #[error("cannot use the AWS profile {name}: {problem}")]
    AwsProfile { name: String, problem: String },

    #[error(
        "the server of {location} ignores `If-None-Match`, so one person's answers could replace another's\n  \
         keep answers in a folder, or on a server with conditional writes, by naming it with --store"
    )]
    NoCreateOnly { location: String },

    #[error("cannot use {location:?}: {problem}\n  give a folder, or s3://BUCKET/PREFIX")]
    BadLocation { location: String, problem: String },

    #[error("{path} does not exist\n  check the path")]
    NotFound { path: String },

    #[error("{path} already exists, and what people made is never replaced\n  choose another name")]
    AlreadyExists { path: String },

    #[error(
        "the store at {location} has format {found}, and this version reads format {supported}\n  \
         upgrade aspectnews, or name another store with --store"
    )]
    NewerFormat { location: String, found: u64, supported: u64 },

    #[error(
        "{path} is not a store's format marker\n  restore it, or name another store with --store"
    )]
    BadMarker { path: String },

    #[error(
        "{path} is {problem}\n  run `aspectnews verify`, then `aspectnews run --name RUN` with the run's name, to rebuild it"
    )]
    Damaged { path: String, problem: String },

    #[error(
        "the record {path} is damaged\n  repeat `aspectnews run --name {run}` with its --profile and --set, or `aspectnews runs --delete {run}`"
    )]
    DamagedRecord { path: String, run: String },

    #[error("{name:?} cannot name a run\n  use up to 64 letters, digits, '-' and '_'")]
    BadRunName { name: String },

    #[error("there is no run named {name} in {location}\n  {}", run_advice(.runs))]
    UnknownRun { name: String, location: String, runs: Vec<String> },

    #[error("there is no stage named {name}\n  the stages are: {}", .stages.join(", "))]
    UnknownStage { name: String, stages: Vec<String> },

    #[error(
        "{step} reads {input}, which is not up to date\n  \
         run `aspectnews run {stage}` first, or leave out --only"
    )]
    MissingInput { step: String, input: String, stage: String },

    /// A mistake in a step's code, not in anything that a user gave.
    #[error("step {step} {problem}")]
    BadStep { step: String, problem: String },

    #[error("cannot convert the rows of {table}: {cause}")]
    Rows { table: String, cause: Box<dyn std::error::Error + Send + Sync> },

    #[error("{message}")]
    Sql { message: String },

    #[error("cannot write the result")]
    Output(#[source] io::Error),

    #[error("cannot listen for signals")]
    Signals(#[source] io::Error),

    #[error("interrupted; finished work is kept\n  run the same command again to go on")]
    Interrupted,
}

impl Error {
    /// Whether the disk or the bucket failed, so that another try may succeed.
    pub fn is_io(&self) -> bool {
        matches!(self, Error::Disk { .. } | Error::S3 { .. })
    }

    pub(crate) fn rows(table: &str, cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Error::Rows { table: table.to_owned(), cause: Box::new(cause) }
    }

    pub(crate) fn bad_step(step: &str, problem: impl Into<String>) -> Self {
        Error::BadStep { step: step.to_owned(), problem: problem.into() }
    }
}

fn disk_advice(cause: &io::Error) -> &'static str {
    use io::ErrorKind::*;
    match cause.kind() {
        StorageFull | QuotaExceeded => {
            "free some space (`aspectnews gc` may help) and run again; finished work is kept"
        }
        PermissionDenied | ReadOnlyFilesystem => "check the permissions, or name another folder",
        _ => "check the path and the disk, then try again",
    }
}

fn s3_advice(cause: &object_store::Error) -> &'static str {
    // A failed listing has no variant for its status, so the server's own error code decides.
    let text = cause.to_string();
    if text.contains("NoSuchBucket") {
        "create the bucket, or check its name and AWS_ENDPOINT_URL"
    } else if ["401 Unauthorized", "403 Forbidden"].iter().any(|status| text.contains(status)) {
        "check AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY, AWS_REGION and the bucket's policy"
    } else {
        "check the server, AWS_ENDPOINT_URL and AWS_REGION, then try again; finished work is kept"
    }
}

fn run_advice(runs: &[String]) -> String {
    if runs.is_empty() {
        "it holds no runs yet: start one with `aspectnews run`, or check --store".to_owned()
    } else {
        format!("its runs are: {}\n  name one with --name", runs.join(", "))
    }
}
