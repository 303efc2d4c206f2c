//! The table `[crowd]`, which gives a study a public link.

use serde::Deserialize;
use url::Url;

use super::people::{self, MAX_PEOPLE};
use super::{Count, Texts, filled};
use crate::journal::is_name;
use crate::settings::{Crowd, Settings};
use crate::task::Task;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct CrowdTable {
    places: Count,
    items: Count,
    consent: String,
    code: Option<String>,
    redirect: Option<String>,
    #[serde(alias = "task")]
    tasks: Option<Texts>,
    id_parameter: Option<String>,
    arrivals_per_minute: Option<Count>,
}

impl CrowdTable {
    pub fn read(&self, settings: &Settings) -> Result<Crowd, String> {
        let (Count::Number(places), Count::Number(items)) = (self.places, self.items);
        let mut tasks = match &self.tasks {
            Some(texts) => people::tasks("the crowd", texts, settings)?,
            None => settings.tasks().filter(|task| !task.judges()).collect(),
        };
        // Judges settle by talking it over, which strangers cannot do.
        tasks.retain(|task| *task != Task::Settle);
        let crowd = Crowd {
            places: places.get(),
            items: items.get(),
            tasks,
            consent: self.consent.trim().replace("\r\n", "\n"),
            code: filled(&self.code),
            redirect: filled(&self.redirect),
            id_parameter: filled(&self.id_parameter).unwrap_or(Crowd::PROLIFIC_ID.to_owned()),
            arrivals_per_minute: Count::or(self.arrivals_per_minute, 120),
        };
        let is_page = |text: &String| {
            Url::parse(text).is_ok_and(|url| matches!(url.scheme(), "http" | "https"))
        };
        let problem = if crowd.places > MAX_PEOPLE {
            &format!("crowd.places must be from 1 to {MAX_PEOPLE}")
        } else if crowd.consent.is_empty() {
            "crowd.consent is empty\n  give the text that participants agree to"
        } else if crowd.code.is_none() && crowd.redirect.is_none() {
            "participants need a way to show that they finished\n  \
             give crowd.code, crowd.redirect or both, from the recruiting site"
        } else if !crowd.redirect.as_ref().is_none_or(is_page) {
            "crowd.redirect is not a page's address\n  give all of it, from https:// on"
        } else if !is_name(&crowd.id_parameter) {
            "crowd.id_parameter is not a parameter's name\n  give only the name, such as PROLIFIC_PID"
        } else {
            return Ok(crowd);
        };
        Err(problem.to_owned())
    }
}
