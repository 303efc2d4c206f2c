//! The abbreviations of German, Spanish and French, and how to tell that they apply.

use super::lexicon::{Abbreviation, Words, first_word};

/// How many bytes of a paragraph decide its language.
const SAMPLE: usize = 600;

pub(super) struct Language {
    /// Frequent words that the other languages hardly have.
    common: Words,
    /// As the kinds of [`Abbreviation`].
    leading: Words,
    numbering: Words,
    ambiguous: Words,
    /// Words that have a capital only because they open a sentence.
    openers: Words,
    /// Whether `3.` means third.
    has_ordinal_stops: bool,
}

static ENGLISH: Words =
    Words::new("the of and to is that it for with as he she i we you they are this be at by");

static LANGUAGES: [Language; 3] = [
    Language {
        common: Words::new(
            "der die das und ist nicht ein eine einen von mit den dem des im am auf für zu zum \
            zur sich auch wurde hat sie er es wird sind nach bei vom",
        ),
        leading: Words::new(
            "bzw ca vgl Vgl ggf evtl inkl exkl zzgl bspw sog gem lt insb bzgl geb gest Hr Hrn \
            Dipl Ing med jur rer nat phil Hl hl engl frz lat dt griech ehem allg mind max rd z.B \
            d.h u.a v.a i.d.R",
        ),
        numbering: Words::new("Abs Nr Bd Kap Abb Ziff Rn Az Anm Aufl Jg Std Tel"),
        ambiguous: Words::new(
            "Mio Mrd Tsd usw Jh Jhd Chr Str Hrsg ff Min Sek Okt Dez Mär Febr Pkt Fa Co",
        ),
        openers: Words::new(
            "Der Die Das Den Dem Des Ein Eine Einen Einer Er Sie Es Wir Ich Man Im Am Auf Aus \
            Bei Mit Nach Seit Vor Von Für Zu Zum Und Aber Doch Auch Dann Danach Dabei Damit Dort \
            Da Als Wenn Wie Wer Dies Diese Dieser Dieses Sein Seine Ihr Ihre Nicht Niemand Alle",
        ),
        has_ordinal_stops: true,
    },
    Language {
        common: Words::new(
            "el los las del que y en de la un una por con para se su es al fue más como",
        ),
        leading: Words::new(
            "Sr Sra Srta Sres Sras Dra Dña Lic Ing Arq Gral Excmo Ilmo Sto Sta Av Avda Pza ej \
            aprox EE",
        ),
        numbering: Words::new("pág págs núm Núm art cap tel vol"),
        ambiguous: Words::new("Ud Uds Vd Vds UU Cía Dpto dpto ene feb abr ago sept oct nov dic"),
        openers: Words::new(
            "El La Los Las Un Una En Por Para Con Sin Se Su Sus Es Al Del De Pero Y Este Esta \
            Estos Estas Esto Ella Él Ellos Yo Lo Según Cuando Como Además Después Luego También",
        ),
        has_ordinal_stops: false,
    },
    Language {
        common: Words::new(
            "le les des du et est une dans qui que pour pas au aux sur il elle ce de la un été",
        ),
        leading: Words::new("M MM Mmes Mlles Me Pr Mgr av bd apr env ex c.-à-d"),
        numbering: Words::new("art chap éd tél vol"),
        ambiguous: Words::new("Cie janv févr avr juil sept oct nov déc hab"),
        openers: Words::new(
            "Le La Les L Un Une Des Du De Il Elle Ils Elles Nous Vous Je J Ce Cet Cette Ces C \
            En Dans Pour Par Sur Avec Mais Et Puis Selon Après Au Aux Son Sa Ses Si Quand Cela",
        ),
        has_ordinal_stops: false,
    },
];

impl Language {
    /// `None` for English, and for any language that is not listed.
    pub fn of(text: &str) -> Option<&'static Self> {
        let sample = text[..text.floor_char_boundary(SAMPLE)].to_lowercase();
        let words: Vec<_> = sample.split(|c: char| !c.is_alphabetic()).collect();
        let count = |list: &Words| words.iter().filter(|word| list.has(word)).count();
        let english = count(&ENGLISH);
        let counts = LANGUAGES.iter().map(|language| (count(&language.common), language));
        let (most, language) = counts.max_by_key(|(count, _)| *count)?;
        (most > english).then_some(language)
    }

    /// Whether `word` is one whose stop depends on the language.
    pub fn matters_for(word: &str) -> bool {
        LANGUAGES.iter().any(|language| language.abbreviation(word).is_some())
    }

    pub fn abbreviation(&self, word: &str) -> Option<Abbreviation> {
        let is_number = |digit: fn(u8) -> bool, most| {
            (1..=most).contains(&word.len()) && word.bytes().all(digit)
        };
        let is_ordinal = self.has_ordinal_stops
            && (is_number(|b| b.is_ascii_digit(), 3) || is_number(|b| b"IVX".contains(&b), 5));
        if self.leading.has(word) {
            Some(Abbreviation::Leading)
        } else if self.numbering.has(word) || (self.has_ordinal_stops && word.ends_with("str")) {
            Some(Abbreviation::Numbering)
        } else {
            (is_ordinal || self.ambiguous.has(word)).then_some(Abbreviation::Ambiguous)
        }
    }

    pub fn opens_sentence(&self, text: &str) -> bool {
        first_word(text).is_some_and(|word| self.openers.has(word))
    }
}
