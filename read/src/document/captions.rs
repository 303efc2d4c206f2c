//! WebVTT and SRT: what is said, by whom, and when.

use std::collections::HashSet;
use std::time::Duration;

use aspectnews_text::sentences::{ends_with_stop, is_unspaced, opens_sentence};

use super::paragraph::{self, Mark, Paragraph};
use super::{Document, dialogue};
use crate::file::File;
use crate::{Error, Result};

/// After a longer silence, a sentence that has no stop is taken to have ended.
const PAUSE: Duration = Duration::from_secs(2);

const TAGS: [&str; 10] = ["v", "c", "i", "b", "u", "s", "font", "lang", "ruby", "rt"];

struct Cue<'a> {
    start: Duration,
    end: Duration,
    lines: Vec<&'a str>,
}

pub(crate) fn read(file: &File) -> Result<Document> {
    let text = file.text()?.replace("\r\n", "\n").replace('\r', "\n");
    let cues = cues(&text, file);
    if cues.is_empty() {
        return Err(Error::file(
            &file.name,
            "it has no caption under a time such as 00:01.000 --> 00:04.000",
        ));
    }
    // Meeting recorders name the speaker in the text. `Warning: …` and `Step 2: …` are rare, and
    // do not come back.
    let lines = cues.iter().flat_map(|cue| &cue.lines);
    let names: Vec<_> = lines
        .filter_map(|line| dialogue::speaker(line.trim_start_matches(['-', '>', ' '])))
        .collect();
    let has_names = names.len() > HashSet::<_>::from_iter(&names).len()
        || (names.len() > 1 && 2 * names.len() > cues.len());
    let mut paragraphs: Vec<Paragraph> = Vec::new();
    let (mut last_line, mut last_end, mut named) = (String::new(), Duration::ZERO, None);
    for Cue { start, end, lines } in cues {
        let (mut voice, mut has_paused) = (None, start > last_end + PAUSE);
        let is_rolling = lines.len() > 1 || end.saturating_sub(start) < Duration::from_millis(50);
        for (index, (speaker, line)) in lines.into_iter().flat_map(voices).enumerate() {
            // Captions that roll show each line again above the next.
            if index == 0 && is_rolling && start <= last_end && line == last_line {
                continue;
            }
            last_line.clone_from(&line);
            let dashed = line
                .strip_prefix("- ")
                .filter(|rest| index == 0 || !rest.starts_with(char::is_numeric))
                .or_else(|| line.strip_prefix(">>"));
            let mut words = dashed.unwrap_or(&line).trim();
            named = named.filter(|_| dashed.is_none());
            if let Some(name) = dialogue::speaker(words).filter(|_| has_names) {
                named = Some(name.to_owned());
                words = words.split_once(": ").map_or(words, |(_, said)| said);
            }
            voice = speaker.or(voice);
            let speaker = voice.clone().or_else(|| named.clone());
            let goes_on = |last: &Paragraph| {
                let is_unfinished =
                    !ends_with_stop(&last.text) && last.text.contains(['.', ',', '?']);
                // Captions often leave out the stop, and show it only by the next one's capital.
                let is_new = index == 0
                    && opens_sentence(words)
                    && !["I ", "I'", "I’", "Mr", "Ms", "Dr"].iter().any(|it| words.starts_with(it))
                    && !last.text.ends_with(',');
                last.speaker == speaker
                    && dashed.is_none()
                    && !is_new
                    && (!has_paused || is_unfinished)
            };
            if !paragraphs.last().is_some_and(goes_on) {
                paragraphs.push(Paragraph { speaker, ..Paragraph::default() });
            }
            let paragraph = paragraphs.last_mut().expect("one is open");
            if !(paragraph.text.is_empty() || words.starts_with(is_unspaced)) {
                paragraph.text.push(' ');
            }
            paragraph.push(words, Mark { page: None, time: Some(start) });
            has_paused = false;
        }
        last_end = end;
    }
    paragraph::document(&file.name, paragraphs)
}

fn cues<'a>(text: &'a str, file: &File) -> Vec<Cue<'a>> {
    let lines: Vec<_> = text.lines().map(str::trim).collect();
    let (mut cues, mut is_comment, mut is_after_blank) = (Vec::<Cue>::new(), false, false);
    for (at, &line) in lines.iter().enumerate() {
        let names_next = lines.get(at + 1).is_some_and(|next| timing(next).is_some())
            && (is_after_blank || line.parse::<u64>().is_ok());
        is_comment |=
            is_after_blank && matches!(line.split(' ').next(), Some("NOTE" | "STYLE" | "REGION"));
        is_comment &= !line.is_empty();
        is_after_blank = line.is_empty();
        if let Some((start, end)) = timing(line) {
            cues.push(Cue { start, end, lines: Vec::new() });
        } else if line.split_once("-->").is_some_and(|(start, _)| start.contains(':'))
            && line.starts_with(|c: char| c.is_ascii_digit())
        {
            file.warn(format!(
                "the time on line {} cannot be read, so its caption has the time before",
                at + 1
            ));
            cues.extend(cues.is_empty().then(|| Cue {
                start: Duration::ZERO,
                end: Duration::ZERO,
                lines: Vec::new(),
            }));
        } else if !(line.is_empty() || is_comment || names_next) {
            cues.last_mut().into_iter().for_each(|cue| cue.lines.push(line));
        }
    }
    cues
}

/// The two times of `00:01.000 --> 00:00:04,000 align:left`.
fn timing(line: &str) -> Option<(Duration, Duration)> {
    let time = |text: &str| {
        let text = text.split_whitespace().next().filter(|it| it.contains(':'))?.replace(',', ".");
        let seconds = text
            .split(':')
            .try_fold(0.0, |sum, part| Some(60.0 * sum + part.parse::<f64>().ok()?))?;
        (0.0..1e9)
            .contains(&seconds)
            .then(|| Duration::from_millis((1000.0 * seconds).round() as u64))
    };
    let (start, end) = line.split_once("-->")?;
    time(start).zip(time(end))
}

/// A line's text without its tags, cut at each `<v Name>`, with that name.
fn voices(line: &str) -> Vec<(Option<String>, String)> {
    let mut pieces = vec![(None, String::new())];
    for (index, part) in line.split('<').enumerate() {
        let is_tag = |(tag, _): &(&str, &str)| {
            let name = tag.trim_start_matches('/').split(['.', ' ', '\u{a0}']).next().unwrap_or("");
            let is_time =
                name.contains(':') && name.chars().all(|c| c.is_ascii_digit() || c == ':');
            index > 0 && (is_time || TAGS.iter().any(|known| known.eq_ignore_ascii_case(name)))
        };
        let (tag, text) = part.split_once('>').filter(is_tag).unwrap_or(("", part));
        if let Some((_, name)) = tag
            .split_once(char::is_whitespace)
            .filter(|(name, _)| name.split('.').next() == Some("v"))
        {
            pieces.push((
                Some(html_escape::decode_html_entities(name.trim()).into_owned()),
                String::new(),
            ));
        }
        let (_, words) = pieces.last_mut().expect("there is one from the start");
        words.extend((index > 0 && tag.is_empty()).then_some('<'));
        // SRT from some editors places a caption with `{\an8}`.
        let text = text
            .strip_prefix("{\\")
            .and_then(|rest| rest.split_once('}'))
            .map_or(text, |(_, text)| text);
        words.push_str(&html_escape::decode_html_entities(text));
    }
    pieces.iter_mut().for_each(|(_, words)| *words = words.trim().to_owned());
    pieces.retain(|(name, words)| name.is_some() || !words.is_empty());
    pieces
}
