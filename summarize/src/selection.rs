//! From scores to a summary of the length asked for.

use aspectnews_text::{select::ranking, words};

use crate::novelty::{Known, Statement};
use crate::{Document, Length, Note, Request, Result, Summarizer};

/// Under a limit of words, how many sentences may be passed over as too long. Going on to the end
/// would fill the last few words with whatever is short enough.
const MISFITS: usize = 3;
/// Candidates are encoded for novelty this many at a time, since the first few mostly suffice.
const AT_ONCE: usize = 8;

/// The selected positions in document order, and why they fall short, if they do.
pub(crate) fn select(
    summarizer: &Summarizer,
    document: &Document,
    scores: &[f64],
    request: &Request,
    known: &Known,
) -> Result<(Vec<usize>, Option<Note>)> {
    let (sentences, mut candidates) = (document.sentences(), ranking(scores));
    candidates.retain(|&at| !sentences[at].trim().is_empty());
    let all = candidates.len();
    candidates.retain(|&at| !known.has_wording(&sentences[at]));
    let mut left_out = candidates.len() < all;
    let no_repeats = request.no_repeats || request.combine;
    let mut budget = Budget::new(request.length);
    let mut said = Known::default();
    'ranking: for some in candidates.chunks(AT_ONCE) {
        let texts: Vec<_> = some.iter().map(|&at| sentences[at].as_str()).collect();
        let needed = (no_repeats || !known.is_empty()) && !budget.is_spent();
        let mut statements =
            if needed { Statement::all(summarizer, &texts)? } else { Vec::new() }.into_iter();
        for &at in some {
            let statement = statements.next();
            if budget.is_spent() {
                break 'ranking;
            } else if statement.as_ref().is_some_and(|new| known.covers(new) || said.covers(new)) {
                left_out = true;
            } else if budget.offer(at, document) && no_repeats {
                statement.into_iter().for_each(|statement| said.add(statement));
            }
        }
    }
    let is_short = left_out && !budget.is_spent();
    let Budget { mut taken, misfits, .. } = budget;
    taken.sort_unstable();
    let ranks_below = |at: usize, other: usize| (scores[at], other) < (scores[other], at);
    Ok(match (&taken[..], misfits.first()) {
        ([], Some(&best)) => (vec![best], Some(Note::Overlong)),
        ([], None) => (taken, Some(if left_out { Note::NothingNew } else { Note::NoText })),
        (_, Some(&misfit)) if taken.iter().all(|&at| ranks_below(at, misfit)) => {
            (taken, Some(Note::BestTooLong))
        }
        _ => (taken, is_short.then_some(Note::RepeatsLeftOut)),
    })
}

struct Budget {
    left: Length,
    taken: Vec<usize>,
    misfits: Vec<usize>,
}

impl Budget {
    fn new(length: Length) -> Self {
        Self { left: length, taken: Vec::new(), misfits: Vec::new() }
    }

    fn is_spent(&self) -> bool {
        matches!(self.left, Length::Sentences(0) | Length::Words(0)) || self.misfits.len() > MISFITS
    }

    /// Takes the sentence if it fits.
    fn offer(&mut self, at: usize, document: &Document) -> bool {
        // The items of a list share its lead-in, which is shown once.
        let lead_in = |at: usize| document.places()[at].lead_in.as_ref();
        let unpaid = lead_in(at)
            .filter(|own| self.taken.iter().all(|&it| it != own.line && lead_in(it) != Some(own)));
        let words = || {
            words::count(&document.sentences()[at]) + unpaid.map_or(0, |it| words::count(&it.text))
        };
        let (left, cost) = match &mut self.left {
            Length::Sentences(left) => (left, 1),
            Length::Words(left) => (left, words()),
        };
        let fits = cost <= *left;
        if fits {
            *left -= cost;
            self.taken.push(at);
        } else {
            self.misfits.push(at);
        }
        fits
    }
}
