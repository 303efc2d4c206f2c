//! People who come through a study's public link: who gets a place, and when they have finished.

use chrono::{DateTime, TimeDelta, Utc};
use serde::{Deserialize, Serialize};

use crate::assign::{close, hand_out};
use crate::journal::Draft;
use crate::settings::{Crowd, Person};
use crate::state::{Event, State, Status};

/// Starts each participant's name. No name in a study file may have a colon.
pub(crate) const PREFIX: &str = "crowd:";

/// Places that lapse are given out again, so they alone would not bound a study's size.
const MAX_PARTICIPANTS: usize = 10_000;

#[derive(Clone, Debug)]
pub(crate) struct Participant {
    /// With the crowd's tasks at the time of joining, so that an annotator never becomes a judge.
    pub person: Person,
    pub joined_at: DateTime<Utc>,
    pub standing: Standing,
    /// When the standing last changed.
    pub since: DateTime<Utc>,
}

/// Part of the stored format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Standing {
    Working,
    Finished,
    /// Stayed away too long, and the place went to someone else.
    Lapsed,
}

/// Why a newcomer cannot join now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Barrier {
    Full,
    NoWork,
    TooManyArrivals,
}

impl Participant {
    /// What the recruiting site calls them.
    pub fn id(&self) -> &str {
        self.person.name.strip_prefix(PREFIX).unwrap_or(&self.person.name)
    }
}

impl Crowd {
    /// The parameter in which Prolific passes a participant's id.
    pub const PROLIFIC_ID: &str = "PROLIFIC_PID";

    pub fn newcomer(&self, id: &str) -> Person {
        Person { name: format!("{PREFIX}{id}"), tasks: self.tasks.clone() }
    }
}

impl State {
    /// The participants who have finished or are working, unless they are excluded.
    pub fn place_holders(&self) -> impl Iterator<Item = &Participant> {
        let present = self.participants.iter().filter(|it| it.standing != Standing::Lapsed);
        present.filter(|participant| !self.is_excluded(&participant.person.name))
    }

    /// How many more items a participant is to answer. A late answer is work done too.
    pub fn items_owed(&self, crowd: &Crowd, name: &str) -> usize {
        crowd.items.saturating_sub(self.items_by(name).filter(|item| item.is_done()).count())
    }

    /// A participant may skip as often as they are to answer. That bounds what a stranger can read
    /// of the study and write to the store.
    pub fn may_skip(&self, name: &str) -> bool {
        let crowd = self.settings.crowd.as_ref().filter(|_| self.participant(name).is_some());
        let skips: usize = self.items_by(name).map(|item| item.skips).sum();
        crowd.is_none_or(|crowd| skips < crowd.items)
    }

    /// An answer brings the next item at once, so the latest item tells when someone last worked.
    fn last_active(&self, participant: &Participant) -> DateTime<Utc> {
        let given = self.items_by(&participant.person.name).map(|item| item.at);
        given.fold(participant.since, DateTime::max)
    }

    pub fn is_away(&self, participant: &Participant, now: DateTime<Utc>) -> bool {
        participant.standing == Standing::Working
            && self.is_long_ago(self.last_active(participant), now)
    }

    /// Whether there is a place, and who has to give it up. A recruiting site sends someone new
    /// for each participant who leaves, and does not tell us that they left.
    fn place(&self, crowd: &Crowd, now: DateTime<Utc>) -> Result<Option<String>, Barrier> {
        let taken = self.place_holders().count();
        if taken < crowd.places {
            return Ok(None);
        }
        let away = self.place_holders().filter(|it| taken == crowd.places && self.is_away(it, now));
        let longest = away.min_by_key(|participant| self.last_active(participant));
        longest.map(|participant| Some(participant.person.name.clone())).ok_or(Barrier::Full)
    }

    /// Whether a newcomer can join, and who has to give up a place for that.
    pub fn admission(
        &self,
        crowd: &Crowd,
        newcomer: &Person,
        now: DateTime<Utc>,
    ) -> Result<Option<String>, Barrier> {
        let displaced = self.place(crowd, now)?;
        let arrivals = self.participants.iter().rev();
        let recent = arrivals.take_while(|it| now - it.joined_at < TimeDelta::minutes(1));
        if self.participants.len() >= MAX_PARTICIPANTS {
            Err(Barrier::Full)
        } else if recent.count() >= crowd.arrivals_per_minute {
            Err(Barrier::TooManyArrivals)
        } else if self.vacancy(newcomer, now).is_none() {
            Err(Barrier::NoWork)
        } else {
            Ok(displaced)
        }
    }
}

/// Gives a newcomer a place and a first item. Joining again changes nothing.
pub(crate) fn join(
    draft: &mut Draft,
    crowd: &Crowd,
    newcomer: &Person,
    now: DateTime<Utc>,
) -> Result<(), Barrier> {
    if draft.state().participant(&newcomer.name).is_none() {
        let displaced = draft.state().admission(crowd, newcomer, now)?;
        displace(draft, displaced, now);
        draft.push(Event::Joined { person: newcomer.clone(), at: now });
        hand_out(draft, newcomer, now);
    }
    Ok(())
}

/// Gives a participant who holds no item the next one, or lets them finish. Someone who has
/// answered anything finishes when the work runs out, since nobody is paid to wait.
pub(crate) fn proceed(draft: &mut Draft, participant: &Participant, now: DateTime<Utc>) {
    let (state, Participant { person, standing, .. }) = (draft.state(), participant);
    let Some(crowd) = state.settings.crowd.as_ref().filter(|_| *standing != Standing::Finished)
    else {
        return;
    };
    let event = |standing| Event::Standing { person: person.name.clone(), standing, at: now };
    let owed = state.items_owed(crowd, &person.name);
    if owed > 0 && state.vacancy(person, now).is_some() {
        if *standing == Standing::Lapsed {
            let Ok(displaced) = state.place(crowd, now) else { return };
            displace(draft, displaced, now);
            draft.push(event(Standing::Working));
        }
        hand_out(draft, person, now);
    } else if owed == 0 || (owed < crowd.items && *standing == Standing::Working) {
        draft.push(event(Standing::Finished));
    }
}

fn displace(draft: &mut Draft, person: Option<String>, now: DateTime<Utc>) {
    let Some(person) = person else { return };
    if let Some(item) = draft.state().open_item(&person).map(|item| item.number) {
        close(draft, item, Status::Reclaimed);
    }
    draft.push(Event::Standing { person, standing: Standing::Lapsed, at: now });
}
