//! What needs the real encoder.

use std::collections::BTreeMap;

use aspectnews_model::ModelFiles;

use super::real::{ASPECTS, words};
use super::{SEMANTIC, batch, document, lines};
use crate::{
    Aspect, Blend, BlendModel, Document, Length, Model, Note, Request, Settings, Summarizer, Triage,
};

const JAILED: &str = "The judge sent him to prison for six years.";

fn asking(keywords: &str, sentences: usize) -> Request {
    let aspects = vec![Aspect::keywords(&words(keywords))];
    Request { aspects, length: Length::Sentences(sentences), ..Request::default() }
}

/// 299 different sentences, nearly all longer than `JAILED`.
fn village_news() -> Vec<String> {
    let who = "The baker|A teacher|Our neighbour|The choir|Her uncle|The mayor";
    let what = "planted roses along the lane|painted the old boathouse blue|baked bread for the fair|\
                walked up to the lighthouse|sang in the market square|mended the garden gate|\
                watched the geese fly south|opened a stall selling honey|read poems to the children|\
                rowed across the lake";
    let when = "on Monday|before the rain came in from the west|while the rest of the village slept|\
                as the first visitors of the summer were arriving by train|after lunch";
    let ends = || {
        what.split('|').flat_map(|what| when.split('|').map(move |when| format!("{what} {when}.")))
    };
    who.split('|').flat_map(|who| ends().map(move |end| format!("{who} {end}"))).take(299).collect()
}

#[test]
fn the_one_sentence_on_the_aspect_is_found_anywhere_among_300() {
    let mut request = asking(ASPECTS[0].1, 1);
    request.aspects.push(Aspect::keywords(&["penalty"]));
    for at in [0, 150, 299] {
        let mut sentences = village_news();
        sentences.insert(at, JAILED.to_owned());
        let result = SEMANTIC.summarize(document(&sentences.join(" ")), &request).unwrap();
        for summary in result.summaries {
            assert_eq!(
                (summary.scores.len(), summary.selected, summary.note),
                (300, vec![at], None)
            );
        }
    }
}

#[test]
fn a_blend_finds_a_name_or_a_meaning_anywhere_in_a_short_or_a_long_document() {
    let files = BlendModel::default().save(ModelFiles::fetch(Blend::MODEL).unwrap()).unwrap();
    let blend = Summarizer::load(Model::Trained(files), Settings::default()).unwrap();
    let cases = [("Okafor", "Okafor's dog barked."), (ASPECTS[0].1, JAILED)];
    for (count, (keywords, wanted)) in [9, 17, 90].into_iter().flat_map(|n| cases.map(|it| (n, it)))
    {
        for at in [0, count / 2, count] {
            let mut sentences: Vec<_> = village_news().into_iter().step_by(3).take(count).collect();
            sentences.insert(at, wanted.to_owned());
            let document = Document::from_sentences("a", &sentences).unwrap();
            let result = blend.summarize(document, &asking(keywords, 1)).unwrap();
            assert_eq!(lines(&result), [wanted], "at {at} of {count}");
        }
    }
}

#[test]
fn the_end_of_a_sentence_past_512_tokens_counts() {
    let long = village_news()[..50].join(" ");
    let sentences = [long.clone(), format!("{long} {}", JAILED.repeat(3))];
    let document = Document::from_sentences("a", &sentences).unwrap();
    let result = SEMANTIC.summarize(document, &asking("punishment", 1)).unwrap();
    assert_eq!(result.summaries[0].selected, [1]);
}

#[test]
fn marker_names_in_text_shift_nothing() {
    let text = format!("Roses [SEP] grow [CLS] here. The [SEP] lake is calm. {JAILED} Geese flew.");
    assert_eq!(
        lines(&SEMANTIC.summarize(document(&text), &asking("punishment", 1)).unwrap()),
        [JAILED]
    );
}

#[test]
fn a_document_with_nothing_on_the_aspect_says_so() {
    let text = village_news().into_iter().step_by(37).collect::<Vec<_>>().join(" ");
    let summary =
        &SEMANTIC.summarize(document(&text), &asking(ASPECTS[0].1, 3)).unwrap().summaries[0];
    assert_eq!((summary.selected.len(), summary.note), (3, Some(Note::OffAspect)));
}

#[test]
fn an_update_leaves_out_a_paraphrase_and_keeps_a_new_figure() {
    let old = "The earthquake killed 20 people. The main bridge was closed to traffic.";
    let new = "The earthquake killed 50 people. The main bridge has been shut to traffic.";
    let request = Request { already_read: vec![document(old)], ..Request::default() };
    let [update, same] =
        batch(&SEMANTIC, &request, vec![document(new), document(old)]).try_into().unwrap();
    assert_eq!(lines(&update), ["The earthquake killed 50 people."]);
    assert_eq!(update.summaries[0].note, Some(Note::RepeatsLeftOut));
    assert_eq!((lines(&same).len(), same.summaries[0].note), (0, Some(Note::NothingNew)));
}

#[test]
fn one_summary_of_many_documents_has_no_repeats() {
    let fined = "Her firm was fined by the court.";
    let texts =
        [JAILED, JAILED, "A judge has sent him to prison for six years.", fined, "Geese flew."];
    let request = Request { combine: true, ..asking(ASPECTS[0].1, 2) };
    let [combined] = batch(&SEMANTIC, &request, texts.map(document).into()).try_into().unwrap();
    let [first, second] = lines(&combined).try_into().unwrap();
    assert!(first.contains("six years") && second == fined, "{first} {second}");
}

#[test]
fn triage_keeps_the_most_relevant_in_order() {
    let texts = ["Geese flew.", "A thief took a bicycle.", "Roses grow.", "He ran a bank fraud."];
    let kept = |top, min_relevance| {
        let triage = Some(Triage { about: "A fraud occurred.".to_owned(), top, min_relevance });
        let results =
            batch(&SEMANTIC, &Request { triage, ..Request::default() }, texts.map(document).into());
        results.iter().flat_map(lines).collect::<Vec<_>>()
    };
    assert_eq!(kept(Some(2), None), [texts[3], texts[1]]);
    assert_eq!(kept(None, Some(0.5)), [texts[3]]);
}

#[test]
fn an_update_keeps_a_changed_number_word_scale_day_or_verdict() {
    for (old, new) in [
        ("Twenty people died in the flood.", "Fifty people died in the flood."),
        ("The fraud cost the bank $5 million.", "The fraud cost the bank $5 billion."),
        ("The schools will reopen on Monday.", "The schools will reopen on Friday."),
        ("The director was found guilty of fraud.", "The director was found not guilty of fraud."),
    ] {
        let request = Request { already_read: vec![document(old)], ..Request::default() };
        assert_eq!(lines(&SEMANTIC.summarize(document(new), &request).unwrap()), [new]);
    }
}

/// For each kind of pair in `table`: how many there are, and the new sentences that an update keeps.
fn kept_in_updates(table: &str) -> BTreeMap<&str, (usize, Vec<&str>)> {
    let mut kinds = BTreeMap::<_, (usize, Vec<_>)>::new();
    for line in table.lines().skip(1) {
        let [kind, old, new] = Vec::from_iter(line.split('\t')).try_into().unwrap();
        let request = Request { already_read: vec![document(old)], ..Request::default() };
        let is_kept = !lines(&SEMANTIC.summarize(document(new), &request).unwrap()).is_empty();
        let (all, kept) = kinds.entry(kind).or_default();
        *all += 1;
        kept.extend(is_kept.then_some(new));
    }
    kinds.iter().for_each(|(kind, (all, kept))| println!("{kind}: {} of {all} kept", kept.len()));
    kinds
}

/// The pairs are model-labelled, and the rule was built on them.
#[test]
fn updates_keep_every_kind_of_new_fact_and_drop_most_repeats() {
    let kinds = kept_in_updates(include_str!("updates.tsv"));
    let ((facts, kept), (repeats, repeated)) = (&kinds["new"], &kinds["repeat"]);
    assert_eq!(kept.len(), *facts, "{kept:#?}");
    assert!(4 * repeated.len() <= *repeats, "{repeated:#?}");
}

/// The pairs are model-labelled, and were written after the rule. Tuning it on them would spoil the
/// figures in `docs/summarize.md`.
#[test]
fn held_out_updates_lose_few_facts_and_repeat_few_light_edits() {
    let kinds = kept_in_updates(include_str!("updates-held-out.tsv"));
    let ((facts, kept), (edits, repeated)) = (&kinds["new"], &kinds["edit"]);
    assert!(10 * kept.len() >= 9 * facts, "{kept:#?}");
    assert!(3 * repeated.len() <= *edits, "{repeated:#?}");
}
