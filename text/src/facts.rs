//! What a sentence encoder overlooks, and a reader must not lose: figures, names, dates, denials
//! and which way something went. The word lists are English.

use std::collections::BTreeSet;

use crate::bm25::stems;
use crate::words::terms;

const UNITS: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
                     fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const SIGNS: &str = "$€£¥₹%";

/// Words that are facts in themselves, with `/` between those that say the same. A new sentence may
/// have one only if the old one has it too.
const MARKED: &str = "dozen/dozens hundred/hundreds thousand/thousands/k million/millions/m/mn \
    billion/billions/bn trillion/tn half quarter third first second last next once twice \
    $/dollar/dollars €/euro/euros £/pound/pounds %/percent/cent \
    km/kilometres/kilometers mile/miles kg/kilograms ton/tons/tonnes mg g ml am pm \
    minute/minutes hour/hours day/days week/weeks month/months year/years \
    yesterday today tomorrow morning evening north/northern south/southern east/eastern west/western \
    monday tuesday wednesday thursday friday saturday sunday \
    january february march april june july august september october november december \
    rose/rise/rises/risen/increased/increase/up/grew/climbed/raised/higher/gained \
    fell/fall/falls/fallen/decreased/decrease/down/dropped/declined/cut/lowered/lower \
    won/wins lost/loses before after approved/passed/accepted rejected/refused/denied \
    opened/open/reopen/reopened closed/close/shut bought/buy sold/sell profit loss \
    killed/died/dead/deaths/lives injured/hurt/wounded/injuries missing \
    convicted/guilty acquitted/cleared/innocent charged arrested/detained released/freed \
    may/might/could";
const DENIALS: &str = "no not never none nobody neither cannot without";
/// These are no names, and say nothing of the figure beside them.
const COMMON: &str = "a about an and are as at be been by for from had has have he her his i in is \
    it its least more of on or over people she some than that the their there these they this to \
    was we were while will with";

/// The facts of one sentence.
#[derive(Clone, Debug)]
pub struct Facts {
    /// Each figure, with the stems of the nearest words in its clause.
    figures: Vec<(String, Vec<String>)>,
    marked: BTreeSet<&'static str>,
    /// Capitalised words in order, in lower case.
    names: Vec<String>,
    words: BTreeSet<String>,
    denials: usize,
}

fn is_in(list: &str, word: &str) -> bool {
    list.split(' ').any(|each| each == word)
}

/// The digits and inner stops of `word`, or the digits of the number that it spells.
fn figure(word: &str) -> Option<String> {
    if word.contains(char::is_numeric) {
        let digits = word.trim_matches(|c: char| !c.is_numeric()).replace(',', "");
        return Some(if word.starts_with(['-', '−']) { format!("-{digits}") } else { digits });
    }
    let spelled = |part: &str| {
        let mut numbers =
            (0..).zip(UNITS.split(' ')).chain((20..).step_by(10).zip(TENS.split(' ')));
        numbers.find(|(_, name)| *name == part).map(|(number, _)| number)
    };
    let parts = word.split(|c: char| !c.is_alphabetic()).filter_map(spelled);
    parts.reduce(|tens: u32, units| tens + units).map(|number| number.to_string())
}

/// The same for two sentences that differ only in case, spacing and punctuation outside figures.
pub fn wording(sentence: &str) -> String {
    let word = |word: &str| match word.contains(char::is_numeric) {
        true => word.trim_matches(|c: char| ",.;:!?\"“”()".contains(c)).to_lowercase() + " ",
        false => crate::words::fold(word),
    };
    sentence.split_whitespace().map(word).collect()
}

impl Facts {
    pub fn of(sentence: &str) -> Self {
        let lower = sentence.to_lowercase().replace('’', "'");
        let words: Vec<_> = lower.split_whitespace().collect();
        let mut figures = Vec::new();
        let clauses = words.split_inclusive(|word| word.ends_with([',', ';']));
        for clause in clauses.flat_map(|it| it.split(|word| is_in("and but while", word))) {
            let telling = |word: &&&str| figure(word).is_none() && !is_in(COMMON, word);
            for (at, own) in
                clause.iter().enumerate().filter_map(|(at, it)| Some((at, figure(it)?)))
            {
                let near = [clause[..at].iter().rfind(telling), clause[at..].iter().find(telling)];
                figures
                    .push((own, near.into_iter().flatten().flat_map(|word| stems(word)).collect()));
            }
        }
        let letters = || lower.split(|c: char| !c.is_alphabetic());
        let signs = lower.matches(|c| SIGNS.contains(c));
        let group =
            |word| MARKED.split(' ').find(|group| group.split('/').any(|each| each == word));
        let capitalised = sentence.split_whitespace().filter(|word| {
            word.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(char::is_uppercase)
        });
        let names =
            capitalised.flat_map(terms).filter(|it| !is_in(COMMON, it) && figure(it).is_none());
        Self {
            figures,
            marked: letters().chain(signs).filter_map(group).collect(),
            names: names.map(Into::into).collect(),
            words: terms(sentence).map(Into::into).collect(),
            denials: letters().filter(|word| is_in(DENIALS, word)).count()
                + lower.matches("n't").count(),
        }
    }

    /// Whether `old` states all of these. In doubt it does not: a repeat costs a reader less than
    /// a lost fact.
    pub fn are_among(&self, old: &Self) -> bool {
        let has_figure = |(figure, near): &(String, Vec<String>)| {
            let (same, others): (Vec<_>, Vec<_>) =
                old.figures.iter().partition(|it| it.0 == *figure);
            let is_beside = |figures: &[&(String, Vec<String>)], word| {
                figures.iter().any(|it| it.1.contains(word))
            };
            // A word that stood beside another figure shows that the two have changed places.
            !same.is_empty()
                && near.iter().all(|word| is_beside(&same, word) || !is_beside(&others, word))
        };
        // "Ann sued Bo" is not "Bo sued Ann".
        let mut old_names = old.names.iter();
        let mut shared = self.names.iter().filter(|name| old.names.contains(name));
        self.denials == old.denials
            && self.marked.is_subset(&old.marked)
            && self.figures.iter().all(has_figure)
            && self.names.iter().all(|name| old.words.contains(name))
            && shared.all(|name| old_names.any(|old| old == name))
    }
}
