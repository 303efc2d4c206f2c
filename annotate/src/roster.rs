//! Everyone who has or had a part in a study, and how they did: the table `study_people`.

use std::collections::HashSet;

use aspectnews_schemas::StudyPerson;
use chrono::{DateTime, SecondsFormat, Utc};

use crate::analysis::{Firsts, overlap, stats};
use crate::crowd::Standing;
use crate::state::{State, Status};

/// The people of the study file, then the crowd, then whoever else was ever given an item.
pub(crate) fn people(state: &State) -> Vec<StudyPerson> {
    let (firsts, agreements) = (Firsts::of(state), overlap::agreements(state));
    let invited = state.settings.people.iter().map(|person| (&person.name, true));
    let participants = state.participants.iter().map(|participant| &participant.person.name);
    let others = participants.chain(state.items.iter().map(|item| &item.person));
    let mut seen = HashSet::new();
    let names = invited.chain(others.map(|name| (name, false)));
    let row = |(name, is_invited): (&String, bool)| {
        let (items, participant) = (|| state.items_by(name), state.participant(name));
        let status = match participant.map(|participant| participant.standing) {
            _ if state.is_excluded(name) => "excluded",
            Some(Standing::Working) => "working",
            Some(Standing::Finished) => "finished",
            Some(Standing::Lapsed) => "lapsed",
            None if is_invited => "invited",
            None if items().any(|item| item.assignment.is_some()) => "imported",
            None => "removed",
        };
        let finished = participant.filter(|it| it.standing == Standing::Finished);
        let seconds: Vec<_> = items().filter_map(|item| firsts.seconds(item)).collect();
        let time = |at: DateTime<Utc>| at.to_rfc3339_opts(SecondsFormat::Millis, true);
        StudyPerson {
            study: state.settings.name.clone(),
            annotator: name.clone(),
            participant_id: participant.map(|participant| participant.id().to_owned()),
            status: status.to_owned(),
            answered: items().filter(|item| item.is_done()).count() as u32,
            counted: items().filter(|item| item.counts()).count() as u32,
            skipped: items().filter(|item| item.status == Status::Skipped).count() as u32,
            median_seconds: stats::median(&seconds),
            agreement: agreements.get(&name.to_lowercase()).copied(),
            joined_at: participant.map(|participant| time(participant.joined_at)),
            total_seconds: finished.map(|it| (it.since - it.joined_at).as_seconds_f64()),
        }
    };
    names.filter(|(name, _)| seen.insert(name.to_lowercase())).map(row).collect()
}
