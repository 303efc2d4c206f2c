//! Porter's stemmer ("An algorithm for suffix stripping", 1980), as NLTK varies it by default.
//!
//! Snowball's English stemmer, which the stemming crates offer, gives other stems and so other
//! ROUGE scores. Words are lower-case ASCII, and a digit counts as a consonant.

/// Suffixes and their replacements. The first that fits is the only one tried, so where one
/// suffix ends another, the longer stands first.
type Rules = &'static [(&'static str, &'static str)];

const PLURALS: Rules = &[("sses", "ss"), ("ies", "i"), ("ss", "ss"), ("s", "")];

const STEP_2: Rules = &[
    ("ational", "ate"),
    ("tional", "tion"),
    ("enci", "ence"),
    ("anci", "ance"),
    ("izer", "ize"),
    ("bli", "ble"),
    ("entli", "ent"),
    ("eli", "e"),
    ("ousli", "ous"),
    ("fulli", "ful"),
    ("ization", "ize"),
    ("ation", "ate"),
    ("ator", "ate"),
    ("alism", "al"),
    ("iveness", "ive"),
    ("fulness", "ful"),
    ("ousness", "ous"),
    ("aliti", "al"),
    ("iviti", "ive"),
    ("biliti", "ble"),
];

const STEP_3: Rules = &[
    ("icate", "ic"),
    ("ative", ""),
    ("alize", "al"),
    ("iciti", "ic"),
    ("ical", "ic"),
    ("ful", ""),
    ("ness", ""),
];

const STEP_4: &[&str] = &[
    "al", "ance", "ence", "er", "ic", "able", "ible", "ant", "ement", "ment", "ent", "ion", "ou",
    "ism", "ate", "iti", "ous", "ive", "ize",
];

/// The stem of a word of three characters or more.
pub(crate) fn stem(word: &str) -> String {
    if let Some(stem) = irregular(word) {
        return stem.to_owned();
    }
    let mut word = word.to_owned();
    strip_plural(&mut word);
    strip_ed_or_ing(&mut word);
    turn_y_to_i(&mut word);
    shorten_double_suffix(&mut word);
    apply(&mut word, STEP_3, 1);
    strip_last_suffix(&mut word);
    tidy_ending(&mut word);
    word
}

fn irregular(word: &str) -> Option<&str> {
    Some(match word {
        "skies" => "sky",
        "dying" => "die",
        "lying" => "lie",
        "tying" => "tie",
        "innings" | "outings" | "cannings" => &word[..word.len() - 1],
        "sky" | "news" | "howe" | "inning" | "outing" | "canning" => word,
        "proceed" | "exceed" | "succeed" => word,
        _ => return None,
    })
}

/// Whether each letter is a vowel; `y` is one after a consonant.
fn vowels(word: &str) -> impl Iterator<Item = bool> {
    word.bytes().scan(false, |after_consonant, letter| {
        let vowel = b"aeiou".contains(&letter) || (letter == b'y' && *after_consonant);
        *after_consonant = !vowel;
        Some(vowel)
    })
}

/// Porter's m: how often a consonant follows a vowel.
fn measure(stem: &str) -> usize {
    let pairs = vowels(stem).zip(vowels(stem).skip(1));
    pairs.filter(|&pair| pair == (true, false)).count()
}

fn ends_in_consonant(stem: &str) -> bool {
    vowels(stem).last() == Some(false)
}

/// Porter's *o, as in `hop`; NLTK adds two-letter stems, as in `ow`.
fn ends_in_short_syllable(stem: &str) -> bool {
    let ending = vowels(stem).skip(stem.len().saturating_sub(3));
    if stem.len() == 2 {
        ending.eq([true, false])
    } else {
        ending.eq([false, true, false]) && !stem.ends_with(['w', 'x', 'y'])
    }
}

fn apply(word: &mut String, rules: Rules, least_measure: usize) {
    if let Some((suffix, replacement)) = rules.iter().find(|rule| word.ends_with(rule.0)) {
        let stem = word.len() - suffix.len();
        if measure(&word[..stem]) >= least_measure {
            word.replace_range(stem.., replacement);
        }
    }
}

/// Step 1a.
fn strip_plural(word: &mut String) {
    if word.len() == 4 && word.ends_with("ies") {
        word.pop();
    } else {
        apply(word, PLURALS, 0);
    }
}

/// Step 1b.
fn strip_ed_or_ing(word: &mut String) {
    if word.ends_with("ied") {
        let ending = if word.len() == 4 { "ie" } else { "i" };
        return replace_suffix(word, "ied", ending);
    }
    if word.ends_with("eed") {
        return apply(word, &[("eed", "ee")], 1);
    }
    let stem = word.strip_suffix("ed").or(word.strip_suffix("ing"));
    let Some(stem) = stem.filter(|stem| vowels(stem).any(|vowel| vowel)) else {
        return;
    };
    word.truncate(stem.len());

    let doubled = matches!(word.as_bytes(), [.., a, b] if a == b) && ends_in_consonant(word);
    if doubled {
        if !word.ends_with(['l', 's', 'z']) {
            word.pop();
        }
    } else if ["at", "bl", "iz"].iter().any(|end| word.ends_with(end))
        || (measure(word) == 1 && ends_in_short_syllable(word))
    {
        word.push('e');
    }
}

fn replace_suffix(word: &mut String, suffix: &str, replacement: &str) {
    word.replace_range(word.len() - suffix.len().., replacement);
}

/// Step 1c. NLTK asks for a consonant before the `y`, where Porter asks for a vowel anywhere.
fn turn_y_to_i(word: &mut String) {
    let stem = word.strip_suffix('y');
    if stem.is_some_and(|stem| stem.len() > 1 && ends_in_consonant(stem)) {
        replace_suffix(word, "y", "i");
    }
}

/// Step 2.
fn shorten_double_suffix(word: &mut String) {
    // First and apart, so that `conditionalli` goes on to lose its `al` too.
    apply(word, &[("alli", "al")], 1);
    if word.ends_with("logi") {
        // The `l` is measured with the stem, so that `geologi` qualifies.
        apply(word, &[("ogi", "og")], 1);
    } else {
        apply(word, STEP_2, 1);
    }
}

/// Step 4.
fn strip_last_suffix(word: &mut String) {
    if let Some(stem) = STEP_4.iter().find_map(|suffix| word.strip_suffix(suffix))
        && measure(stem) > 1
        && (!word.ends_with("ion") || stem.ends_with(['s', 't']))
    {
        word.truncate(stem.len());
    }
}

/// Steps 5a and 5b.
fn tidy_ending(word: &mut String) {
    if let Some(stem) = word.strip_suffix('e') {
        let measure = measure(stem);
        if measure > 1 || (measure == 1 && !ends_in_short_syllable(stem)) {
            word.pop();
        }
    }
    if word.ends_with("ll") && measure(word) > 1 {
        word.pop();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(words: &str, stems: &str) {
        let found: Vec<_> = words.split(' ').map(stem).collect();
        assert_eq!(found.join(" "), stems);
    }

    #[test]
    fn each_step_follows_porter() {
        check("caresses ponies caress cats", "caress poni caress cat");
        check("feed agreed bled motoring", "feed agre bled motor");
        check("sized hopping falling filing", "size hop fall file");
        check("relational rational triplicate", "relat ration triplic");
        check("adoption opinion replacement", "adopt opinion replac");
        check("probate rate controlled roll", "probat rate control roll");
    }

    #[test]
    fn departures_from_porter_follow_nltk() {
        check("dying skies news innings", "die sky news inning");
        check("ties died spied enjoy owed", "tie die spi enjoy owe");
        check("geology hopefully conditionally", "geolog hope condit");
    }
}
