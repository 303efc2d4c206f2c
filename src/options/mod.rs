//! The groups of options that several commands share.

mod aspects;
mod input;
mod model;
mod output;
mod serving;

use anyhow::anyhow;
use aspectnews_stages::Misuse;
use aspectnews_summarize::Error;

pub use self::aspects::{Aspects, Questions};
pub use self::input::Input;
pub use self::model::{Encoders, named_model, untrained};
pub use self::output::Output;
pub use self::serving::Serving;

/// Gives an error of the library its exit code, and its advice about flags.
pub fn explained(error: anyhow::Error) -> anyhow::Error {
    match error.downcast::<Error>() {
        Ok(error @ (Error::Request(_) | Error::UnknownEncoding(_))) => {
            Misuse(error.to_string()).into()
        }
        Ok(error) if error.advice().is_some() => anyhow!(error.advised()),
        Ok(error) => error.into(),
        Err(other) => other,
    }
}
