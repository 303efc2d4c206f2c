//! An ablation is its baseline, `aosumm` or another ablation, with a few settings changed.

use toml::Table;

use super::Profile;
use super::load::{merge, typed};
use crate::systems::{ABLATION, AOSUMM, System};
use crate::{Misuse, SystemName};

/// All before these is shared by every system of a run.
const SECTIONS: [&str; 4] = ["keywords", "samples", "oracle", "train"];
const BASELINE: &str = "baseline";

impl Profile {
    /// Each trained system of the run, with the settings that it is trained under.
    pub fn trained(&self) -> Vec<(SystemName, Profile)> {
        let with_settings = |system: &SystemName| {
            let profile = match system {
                SystemName::Ablation(name) => self.ablated(name).ok()?,
                _ => (system.system().training?.settings)(self),
            };
            Some((system.clone(), profile))
        };
        self.systems.iter().filter_map(with_settings).collect()
    }

    /// The system that the ablation `name` changes, and so is compared with.
    pub fn baseline(&self, name: &str) -> &str {
        let named = self.ablations.get(name).and_then(|changes| changes.get(BASELINE));
        named.map_or(AOSUMM, |baseline| baseline.as_str().unwrap_or_default())
    }

    /// Each ablation of the run whose baseline is not in the run, with that baseline.
    pub fn missing_baselines(&self) -> Vec<(String, &str)> {
        let is_run = |name: &str| self.systems.iter().any(|system| system.to_string() == name);
        self.ablations_with_baselines().filter(|(_, baseline)| !is_run(baseline)).collect()
    }

    /// Each ablation of the run whose settings are its baseline's already, with that baseline.
    pub fn idle_ablations(&self) -> Vec<(String, &str)> {
        let is_idle = |(name, baseline): &(String, &str)| {
            let settings = self.ablated(name).ok().zip(self.settings_of(baseline).ok());
            settings.is_some_and(|(own, base)| own == base)
        };
        self.ablations_with_baselines().filter(is_idle).collect()
    }

    fn ablations_with_baselines(&self) -> impl Iterator<Item = (String, &str)> {
        let ablations = self.systems.iter().filter(|it| it.is_ablation()).map(ToString::to_string);
        ablations.map(|name| (name.clone(), self.baseline(&name)))
    }

    fn settings_of(&self, baseline: &str) -> Result<Self, Misuse> {
        if baseline == AOSUMM { Ok(self.clone()) } else { self.ablated(baseline) }
    }

    pub(super) fn ablated(&self, name: &str) -> Result<Self, Misuse> {
        let wrong = |problem: String| Misuse(format!("ablation {name}: {problem}"));
        if !name.starts_with(ABLATION) {
            return Err(wrong(format!("its name must start with {ABLATION}")));
        }
        if System::named(name).is_some() {
            return Err(wrong("that is a system of its own; its settings are under plus".into()));
        }
        let mut changes = self.ablations.get(name).cloned().unwrap_or_default();
        changes.remove(BASELINE);
        if let Some(key) = changes.keys().find(|key| !SECTIONS.contains(&key.as_str())) {
            return Err(wrong(format!("it cannot change {key}, only {}", SECTIONS.join(", "))));
        }
        let line = std::iter::successors(Some(name), |name| {
            self.ablations.contains_key(*name).then(|| self.baseline(name))
        });
        // A line longer than the list of ablations is a circle.
        if line.take(self.ablations.len() + 1).last() != Some(AOSUMM) {
            return Err(wrong("its baseline must be aosumm or an ablation of aosumm".into()));
        }
        let base = self.settings_of(self.baseline(name))?;
        let mut table = Table::try_from(base).map_err(|error| wrong(error.to_string()))?;
        let ablated = merge(&mut table, changes, "").and_then(|()| typed(table));
        let checked = ablated.and_then(|profile| profile.check_values().map(|()| profile));
        checked.map_err(|Misuse(problem)| wrong(problem))
    }
}
