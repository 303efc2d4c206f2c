//! The words and marks that the rules know.

use std::sync::{LazyLock, OnceLock};

use foldhash::{HashMap, HashSet};

use super::head;

/// What a full stop after an abbreviation can mean.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Abbreviation {
    /// Something always follows: `Dr.`, `e.g.`
    Leading,
    /// An abbreviation only before a number, and otherwise a word: `No.`, `fig.`
    Numbering,
    /// It may also end the sentence: `Inc.`, `U.S.`, an initial.
    Ambiguous,
}

// Case counts, since `Ill.`, `Mass.` and `Sat.` are words in lower case.
const LEADING: &str = "Mr Mrs Ms Mx Messrs Mme Mlle Prof Rev Fr Msgr Hon Gov Govs Sen Sens Rep \
    Reps Pres Amb Atty Gen Lt Col Maj Capt Cmdr Cdr Adm Brig Sgt Cpl Pvt Pfc Spc Det Insp Supt \
    Asst Mt Ft Dr Drs mr mrs dr prof e.g E.g i.e I.e cf Cf viz vs Vs v approx Approx incl esp";

const NUMBERING: &str = "No Nos no nos Fig Figs fig figs Eq Eqs eq Sec sec Art art Ch ch Vol vol \
    pp p Tab Ref ref para Prop Rs ca c Ext ext Tel tel";

const AMBIGUOUS: &str = "Inc Corp Co Cos Ltd Bros Plc Jr Sr Esq St Ste Ave Blvd Rd Hwy Dept Univ \
    Assn Govt inc corp co ltd st ave dept govt etc al est misc resp min mins max avg hr hrs yr yrs \
    ft sq oz lb lbs mi Jan Feb Mar Apr Jun Jul Aug Sep Sept Oct Nov Dec Mon Tue Tues Wed Thu Thur \
    Thurs Fri Sat Ala Ariz Ark Calif Colo Conn Del Fla Ga Ill Ind Kan Ky La Md Mass Mich Minn \
    Miss Mo Mont Neb Nev Okla Ore Pa Tenn Tex Va Vt Wash Wis Wyo";

/// Words that have a capital only because they open a sentence.
static OPENERS: Words = Words::new(
    "A An The This That These Those There Here I He She It We They You His Her \
    Its Our Their Your My And But Or So Yet However Meanwhile Also Still Then Now Later Instead \
    Although Though While When Where What Who Why How Which If As Because Since After Before \
    During Despite In On At By For From With Without To Of About According Among Under Over Some \
    Many Most More All Both Each Every No Not None Nobody Nothing Other Others Another One Two \
    Three Several Such Is Are Was Were Do Does Did Last Earlier Once Even Just Only Today Mr Mrs \
    Ms Dr",
);

/// Words that hardly ever end a sentence.
static DANGLING: Words = Words::new(
    "a an the and or but nor of to in on at by for from with as than that into \
    between its their our your my whose",
);

/// Words that open a new clause in speech.
static CLAUSE_OPENERS: Words =
    Words::new("and but so because then okay anyway well now although however");

static SPEECH_VERBS: Words =
    Words::new("said says asked asks replied shouted yelled cried exclaimed wrote");

/// Words written with spaces between them, and hashed when first asked about.
pub(super) struct Words(&'static str, OnceLock<HashSet<&'static str>>);

impl Words {
    pub const fn new(list: &'static str) -> Self {
        Self(list, OnceLock::new())
    }

    pub fn has(&self, word: &str) -> bool {
        self.1.get_or_init(|| self.0.split(' ').collect()).contains(word)
    }
}

/// What kind of abbreviation `word` is, given without its last full stop.
pub(super) fn abbreviation(word: &str) -> Option<Abbreviation> {
    static KNOWN: LazyLock<HashMap<&str, Abbreviation>> = LazyLock::new(|| {
        let lists = [
            (LEADING, Abbreviation::Leading),
            (NUMBERING, Abbreviation::Numbering),
            (AMBIGUOUS, Abbreviation::Ambiguous),
        ];
        let entries = |(list, kind): (&'static str, _)| list.split(' ').map(move |w| (w, kind));
        lists.into_iter().flat_map(entries).collect()
    });
    if let Some(&kind) = KNOWN.get(word) {
        return Some(kind);
    }
    // Transcripts and datelines write titles in capitals.
    if word.len() > 1 && word.bytes().all(|b| b.is_ascii_uppercase()) {
        let title = word[..1].to_owned() + &word[1..].to_ascii_lowercase();
        let kind = KNOWN.get(title.as_str()).copied();
        return kind.map(|kind| match kind {
            Abbreviation::Leading => Abbreviation::Ambiguous,
            other => other,
        });
    }
    let letters =
        |part: &str, most| (1..=most).contains(&part.chars().count()) && part.chars().all(is_cased);
    let dotted = word.contains('.') && word.split('.').all(|part| letters(part, 2));
    (dotted || letters(word, 1)).then_some(Abbreviation::Ambiguous)
}

/// Whether `text` starts with a word such as `The` or `He`, and so not with a name.
pub fn opens_sentence(text: &str) -> bool {
    first_word(text).is_some_and(|word| OPENERS.has(word))
}

/// The word that `text` starts with, unless it is an initial or part of a compound.
pub(super) fn first_word(text: &str) -> Option<&str> {
    let text = head(text).trim_start_matches(is_opening_mark);
    let (word, after) =
        text.split_at(text.find(|c: char| !c.is_alphabetic()).unwrap_or(text.len()));
    let initial = word.len() == 1 && after.starts_with('.');
    (!initial && !after.starts_with('-')).then_some(word)
}

pub(super) fn dangles(word: &str) -> bool {
    DANGLING.has(word)
}

pub(super) fn opens_clause(word: &str) -> bool {
    CLAUSE_OPENERS.has(word)
}

pub(super) fn is_speech_verb(word: &str) -> bool {
    SPEECH_VERBS.has(word)
}

/// Whether `text` starts with a label such as `Ann:`, `DR. REED:`, `Speaker 2:` or `[00:14]`.
pub(super) fn starts_with_speaker(text: &str) -> bool {
    let text = head(text);
    if let Some((time, _)) = text.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        return time.contains(':') && time.chars().all(|c| matches!(c, '0'..='9' | ':' | '.'));
    }
    let Some((name, after)) = text.split_once(':') else {
        return false;
    };
    let name_word = |word: &str| word.starts_with(|c: char| c.is_uppercase() || !c.is_alphabetic());
    name.contains(char::is_alphabetic)
        && !name.contains(['\n', '"', '?', '!'])
        && after.chars().next().is_none_or(char::is_whitespace)
        && match name.split_whitespace().count() {
            1 => true,
            2..=5 => name.split_whitespace().all(name_word),
            _ => false,
        }
}

pub(super) fn is_cased(c: char) -> bool {
    c.is_lowercase() || c.is_uppercase()
}

pub(super) fn is_stop(c: char) -> bool {
    matches!(c, '.' | '!' | '?' | '…') || is_certain_stop(c)
}

/// The stops of Chinese, Japanese, Hindi, Arabic and Urdu, which have no second use.
pub(super) fn is_certain_stop(c: char) -> bool {
    matches!(c, '。' | '！' | '？' | '｡' | '।' | '॥' | '؟' | '۔')
}

pub(super) fn is_opening_mark(c: char) -> bool {
    "\"'“‘„‚«»([*_¿¡`".contains(c)
}

pub(super) fn is_closing_mark(c: char) -> bool {
    "\"'”’»)]*_」』）】》".contains(c)
}

pub(super) fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r' | '\u{c}' | '\u{85}' | '\u{2028}' | '\u{2029}')
}

/// Whether `text` ends as a sentence does, before any closing quotes and brackets.
pub fn ends_with_stop(text: &str) -> bool {
    text.trim_end_matches(|c| is_closing_mark(c) || is_german_closing_mark(c)).ends_with(is_stop)
}

/// German closes a quotation with the marks that open one in English and French.
pub(super) fn is_german_closing_mark(c: char) -> bool {
    "“‘«‹".contains(c)
}

/// Whether `c` marks an item of a list wherever it stands, which a dash does not.
pub fn is_bullet(c: char) -> bool {
    "•◦▪‣●⁃".contains(c)
}

/// White space, and the spaces that have no width.
pub(super) fn is_blank(c: char) -> bool {
    c.is_whitespace() || matches!(c, '\u{200b}' | '\u{2060}' | '\u{feff}')
}

/// Joiners, marks of direction and soft hyphens, which mean something only beside a letter.
pub(super) fn is_invisible(c: char) -> bool {
    is_blank(c)
        || matches!(c, '\u{ad}' | '\u{34f}' | '\u{200c}'..='\u{200f}' | '\u{202a}'..='\u{202e}')
}

/// Chinese and Japanese, which put no space between words or sentences.
pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}
