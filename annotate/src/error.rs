pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A study file, or a file that it names, or a file of results.
    #[error("{file}: {problem}")]
    File { file: String, problem: String },

    /// The caller asked for something that does not exist or cannot be.
    #[error("{0}")]
    Request(String),

    /// An answer does not fit its item.
    #[error("{0}")]
    Answer(String),

    /// The study does not hold what is asked of it yet.
    #[error("{0}")]
    Empty(String),

    #[error(
        "the study {study} has answers, so {what}\n  undo that, or give the changed study another name"
    )]
    Revision { study: String, what: String },

    #[error(
        "{path} is missing or damaged\n  what people made cannot be rebuilt: restore it from a copy"
    )]
    Damaged { path: String },

    #[error(
        "{path} has format {found}, and this version reads format {supported}\n  upgrade aspectnews"
    )]
    NewerFormat { path: String, found: u32, supported: u32 },

    #[error("cannot listen on {address}: {cause}\n  choose another --port or --host")]
    Listen { address: std::net::SocketAddr, cause: std::io::Error },

    #[error(transparent)]
    Store(#[from] aspectnews_pipeline::Error),

    #[error(transparent)]
    Read(#[from] aspectnews_read::Error),
}

impl Error {
    pub(crate) fn file(file: &str, problem: impl ToString) -> Self {
        Self::File { file: file.to_owned(), problem: problem.to_string() }
    }

    pub(crate) fn line(file: &str, line: u64, problem: impl ToString) -> Self {
        Self::file(&format!("{file}, line {line}"), problem)
    }

    /// Adds `advice` where a file is in another encoding than it was read in.
    pub(crate) fn if_undecodable(self, advice: &str) -> Self {
        match self {
            Self::Read(aspectnews_read::Error::Undecodable { file, line, encoding }) => {
                Self::line(&file, line, format!("the text is not {encoding}\n  {advice}"))
            }
            other => other,
        }
    }
}
