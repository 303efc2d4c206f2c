//! The stages, subsets and metrics, each with its name in the tables.

use aspectnews_pipeline::{Global, Map, Step};
use aspectnews_schemas::Reject;

macro_rules! names {
    ($(#[$doc:meta])* $enum:ident { $($variant:ident = $name:literal),* $(,)? }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum $enum { $($variant),* }

        impl $enum {
            pub const NAMES: [&str; [$($name),*].len()] = [$($name),*];

            pub const fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }
        }

        impl AsRef<str> for $enum {
            fn as_ref(&self) -> &str {
                self.name()
            }
        }

        impl PartialEq<$enum> for String {
            fn eq(&self, other: &$enum) -> bool {
                self == other.name()
            }
        }
    };
}

names! {
    Stage {
        Ingest = "ingest", Filter = "filter", Keywords = "keywords", Samples = "samples",
        Oracle = "oracle", Train = "train", Predict = "predict", Evaluate = "evaluate",
        Report = "report",
    }
}

names! {
    /// An article is in `Tuning` or `Test`, and `All` is both.
    Subset { All = "all", Tuning = "tuning", Test = "test" }
}

names! {
    /// In alphabetical order, which is the order of the rows of `metrics`.
    MetricName {
        ExactMatch = "exact_match", F1 = "f1", Gain = "gain", OtherF1 = "other_f1",
        OtherRouge1 = "other_rouge1", OtherRouge2 = "other_rouge2", OtherRougeL = "other_rougeL",
        Overlap = "overlap", Precision = "precision", QtRouge1 = "qt_rouge1",
        QtRouge2 = "qt_rouge2", QtRougeL = "qt_rougeL", Rouge1 = "rouge1", Rouge2 = "rouge2",
        RougeL = "rougeL",
    }
}

impl Stage {
    pub fn map(self, step: impl AsRef<str>, map: impl Map) -> Step {
        Step::map(self.name(), step, map)
    }

    pub fn global(self, step: impl AsRef<str>, global: impl Global) -> Step {
        Step::global(self.name(), step, global)
    }

    pub fn reject(self, article_id: &str, reason: &str, detail: Option<String>) -> Reject {
        Reject::new(self.name(), article_id, reason, detail)
    }
}

impl Subset {
    /// Of the article at `index`, where the first `tuning` are for tuning.
    pub fn at(index: usize, tuning: usize) -> Self {
        if index < tuning { Self::Tuning } else { Self::Test }
    }
}
