//! Captions and e-mail.

use proptest::prelude::*;

use super::{one, seeded};
use crate::Role;

#[test]
fn a_captions_sentence_has_its_speaker_and_the_time_that_it_starts() {
    let vtt = "WEBVTT\n\nNOTE checked\n\n00:01.000 --> 00:03.000\n<v Ann>We will pay the\n\n\
               00:03.000 --> 00:05.000\n<v Ann>fine in May.\n\n01:05.500 --> 01:07.000\n<v Bo>Thank you all.\n";
    let srt = "1\r\n00:00:01,000 --> 00:00:03,000\r\nAnn: We will pay the\r\n\r\n\
               2\r\n00:00:03,000 --> 00:00:05,000\r\n<i>fine in May.</i>\r\n\r\n\
               3\r\n00:01:05,500 --> 00:01:07,000\r\nBo: Thank you all.\r\n";
    for document in [one("a.vtt", vtt), one("a.srt", srt)] {
        assert_eq!(document.sentences(), ["We will pay the fine in May.", "Thank you all."]);
        let places = document.places().iter();
        let places = places.map(|it| (it.speaker.as_deref(), it.time.unwrap().as_secs_f64()));
        assert_eq!(Vec::from_iter(places), [(Some("Ann"), 1.0), (Some("Bo"), 65.5)]);
    }
}

#[test]
fn a_message_gives_its_own_words_and_names_its_attachment() {
    let message = "From: ann@example.org\r\nSubject: The fine\r\n\
        Content-Type: multipart/mixed; boundary=b\r\n\r\n--b\r\n\
        Content-Type: text/plain; charset=iso-8859-1\r\nContent-Transfer-Encoding: quoted-printable\r\n\r\n\
        The caf=E9 will pay in May.\r\n\r\n> When will they pay the fine?\r\n--b\r\n\
        Content-Type: application/pdf\r\nContent-Disposition: attachment; filename=bill.pdf\r\n\r\nx\r\n--b--\r\n";
    let document = one("a.eml", message);
    assert_eq!(document.sentences(), ["The café will pay in May.", "When will they pay the fine?"]);
    let [own, quoted] = document.places() else { panic!() };
    assert_eq!((own.role, quoted.role), (Role::Prose, Role::Aside));
    assert_eq!(&*own.heading.as_ref().unwrap().text, "The fine");
    assert!(document.warnings()[0].contains("bill.pdf"));
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn captions_lose_no_word(cues in prop::collection::vec("[A-H]?[a-h]{2,6}( [a-h]{2,6}){1,5}[.?]?", 1..12)) {
        let cue = |(at, text)| format!("00:{at:02}.000 --> 00:{at:02}.900\n{text}\n\n");
        let file = format!("WEBVTT\n\n{}", String::from_iter(cues.iter().enumerate().map(cue)));
        prop_assert_eq!(one("a.vtt", file).sentences().join(" "), cues.join(" "));
    }
}
