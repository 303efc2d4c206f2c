//! Setting one person's work aside, and taking it back.

use crate::assign::{count_late, withdrawing_changed};
use crate::journal::Draft;
use crate::state::{Event, Item, Status};
use crate::{Error, Result};

/// An excluded person's answers stay stored but do not count, so their items go to others. Once
/// the person is let back in, each answer counts again if its place is still free.
pub(crate) fn set_excluded(draft: &mut Draft, person: &str, is_excluded: bool) -> Result<()> {
    let state = draft.state();
    if state.is_excluded(person) == is_excluded {
        return Ok(());
    }
    let has_link = state.link_holders().any(|holder| holder.name == person);
    if !has_link && state.items_by(person).next().is_none() {
        return Err(Error::Empty(format!("The study has nobody named {person}.")));
    }
    let change = |item: &Item| {
        let status = match item.status {
            Status::Answered | Status::Late if is_excluded => Status::Excluded,
            Status::Open | Status::Reclaimed if is_excluded => Status::Withdrawn,
            Status::Excluded => Status::Late,
            _ => return None,
        };
        Some((item.number, status, item.slot.document.clone()))
    };
    let changes: Vec<_> = state.items_by(person).filter_map(change).collect();
    withdrawing_changed(draft, |draft| {
        draft.push(Event::Exclusion { person: person.to_owned(), is_excluded });
        for &(item, status, _) in &changes {
            draft.push(Event::Closed { item, status });
        }
        // Only now, so that one late answer of theirs does not take the place of another.
        changes.iter().for_each(|(.., document)| count_late(draft, document));
    });
    Ok(())
}
