//! The systems that an experiment can compare. Each has a file that describes it, and a line in
//! the table below.

mod adapted;
mod aosumm;
mod aosumm_plus;
mod bert_fk;
mod bertsum;
pub(crate) mod ctrlsum;
mod keyword;
mod lead3;
mod longest3;
mod max;
mod qa;
mod semantic;
mod stdref;

use aspectnews_model::Design;
use aspectnews_pipeline::Step;
use serde::{Deserialize, Serialize};

pub(crate) use aosumm::TRAINING as AOSUMM_TRAINING;
pub(crate) use bert_fk::is_smoke_test;

use crate::Profile;
use crate::experiment::sources::Need;
use crate::predict::Task;
use crate::report::Results;
use crate::shared::names::Subset;
use crate::shared::shards::Texts;

/// The paper's model, which the others are compared with.
pub(crate) const AOSUMM: &str = aosumm::SYSTEM.name;
pub(crate) const PLUS: &str = aosumm_plus::SYSTEM.name;
pub(crate) const ADAPTED: &str = adapted::SYSTEM.name;
pub(crate) const MAX: &str = max::SYSTEM.name;
pub(crate) const CTRLSUM: &str = ctrlsum::SYSTEM.name;
/// What every ablation's name starts with.
pub(crate) const ABLATION: &str = "aosumm-";

pub(crate) struct System {
    pub name: &'static str,
    /// What it is, for a reader of the report.
    pub about: &'static str,
    /// Makes the step that summarizes one evaluation set.
    pub predict: fn(&Task<'_>) -> Step,
    pub takes_keywords: bool,
    /// Whether it reads what only the main evaluation set has: votes, or highlights.
    pub needs_main_set: bool,
    /// The pretrained model that `predict` loads.
    pub model: fn(&Profile) -> Option<Need>,
    /// How often its model reads an article, given the article's aspects and an aspect's keywords.
    pub passes: fn(usize, usize) -> usize,
    pub training: Option<Training>,
    /// The subset whose labels it sees, and so is never scored on.
    pub learns_from: Option<Subset>,
    /// The system that its model becomes in the benchmark `adaptation`.
    pub adapted: Option<&'static System>,
    /// The system that it is reported as, where its settings make it another.
    pub stand_in: fn(&Profile) -> Option<&'static System>,
    /// Whether its weights were chosen on ASPECTNEWS's tuning articles.
    pub is_tuned: bool,
    /// A few words beside its name in the report's tables.
    pub note: Option<&'static str>,
    /// A sentence beneath those tables.
    pub caveat: Option<fn(&Results<'_>) -> String>,
}

#[derive(Clone, Copy)]
pub(crate) struct Training {
    /// The run's settings, with this system's changes.
    pub settings: fn(&Profile) -> Profile,
    pub texts: Texts,
    /// The kinds of sample that it learns from.
    pub samples: fn(&Profile) -> Vec<&'static str>,
    /// Whether the encoder is trained. If not, only salience is fitted, with the settings of `plus`.
    pub fine_tunes: bool,
}

impl Training {
    /// Guidance compares a model's readings with and without keywords, so only a model that learns
    /// both has it.
    pub fn design(&self, profile: &Profile) -> Design {
        let (train, learns_both) = (&profile.train, (self.samples)(profile).len() > 1);
        let guidance = if learns_both { train.guidance as f32 } else { 0.0 };
        Design::new(train.layout, train.pooling).with_guidance(guidance)
    }
}

impl System {
    /// A system that takes keywords, and needs no model and no training.
    const fn new(name: &'static str, about: &'static str, predict: fn(&Task<'_>) -> Step) -> Self {
        Self {
            name,
            about,
            predict,
            takes_keywords: true,
            needs_main_set: false,
            model: |_| None,
            passes: |_, _| 1,
            training: None,
            learns_from: None,
            adapted: None,
            stand_in: |_| None,
            is_tuned: false,
            note: None,
            caveat: None,
        }
    }

    pub fn fine_tunes(&self) -> bool {
        self.training.is_some_and(|training| training.fine_tunes)
    }

    /// Every system that the tables can name, but for ablations and outside systems.
    pub fn all() -> impl Iterator<Item = &'static Self> {
        SystemName::ALL.iter().map(SystemName::system).chain([&ctrlsum::BART, &adapted::SYSTEM])
    }

    pub fn named(name: &str) -> Option<&'static Self> {
        Self::all().find(|system| system.name == name)
    }
}

macro_rules! systems {
    ($($variant:ident => $file:ident,)*) => {
        #[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum SystemName {
            $($variant,)*
            /// `aosumm` with the changes that the profile lists under this name.
            #[serde(untagged)]
            Ablation(String),
        }

        impl SystemName {
            /// Every system but the ablations.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub(crate) fn system(&self) -> &'static System {
                match self {
                    $(Self::$variant => &$file::SYSTEM,)*
                    Self::Ablation(_) => &aosumm::SYSTEM,
                }
            }
        }
    };
}

systems! {
    Lead3 => lead3,
    Longest3 => longest3,
    Keyword => keyword,
    Stdref => stdref,
    Semantic => semantic,
    Qa => qa,
    Bertsum => bertsum,
    BertFk => bert_fk,
    Ctrlsum => ctrlsum,
    Aosumm => aosumm,
    AosummPlus => aosumm_plus,
    Max => max,
}

impl SystemName {
    /// The first twelve of [`ALL`](Self::ALL). An array's type holds its length, so it cannot grow.
    #[rustfmt::skip]
    pub const BUILT_IN: [Self; 12] = [
        Self::Lead3, Self::Longest3, Self::Keyword, Self::Stdref, Self::Semantic, Self::Qa,
        Self::Bertsum, Self::BertFk, Self::Ctrlsum, Self::Aosumm, Self::AosummPlus, Self::Max,
    ];

    pub fn parse(name: &str) -> Option<Self> {
        let system = Self::deserialize(serde_json::Value::from(name)).ok()?;
        (!system.is_ablation() || name.starts_with(ABLATION)).then_some(system)
    }

    pub fn is_ablation(&self) -> bool {
        matches!(self, Self::Ablation(_))
    }

    pub fn is_trained(&self) -> bool {
        self.system().training.is_some()
    }

    /// Its name in the tables.
    pub(crate) fn label(&self, profile: &Profile) -> String {
        (self.system().stand_in)(profile).map_or_else(|| self.to_string(), |it| it.name.to_owned())
    }
}

impl std::fmt::Display for SystemName {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}

#[cfg(test)]
#[test]
fn each_line_of_the_table_leads_to_the_system_of_its_name() {
    for name in SystemName::ALL {
        assert_eq!(name.system().name, name.to_string());
    }
}
