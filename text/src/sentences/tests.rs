use proptest::{collection::vec, prelude::*, sample::select};

use super::{is_invisible, split};
use crate::testing::seeded;

fn pieces(text: &str) -> Vec<&str> {
    split(text).into_iter().map(|range| &text[range]).collect()
}

/// Each `¦` marks where the text must be cut.
#[track_caller]
fn check(marked: &str) {
    let expected: Vec<_> = marked.split('¦').map(str::trim).collect();
    assert_eq!(pieces(&marked.replace('¦', "")), expected);
}

#[test]
fn stops_end_sentences() {
    check("  It shook.¦ Did it?!¦  Yes!¦ 40 people ran.¦ Émile stayed ");
    check("He said no.¦ Reed agreed.¦ It was Ann's.¦ Bob's was lost.");
    assert!(split(" \n\t").is_empty());
}

#[test]
fn abbreviations_and_initials_do_not() {
    check("Dr. Reed met Lt. Gen. J. A. Moss of Acme Inc. on Jan. 5 at St. Mary's.");
    check("The U.S. Geological Survey saw it at 5 p.m. Tuesday (9 a.m. ET).¦ Reactor No. 3 held.");
    check("See Fig. 2 and Moss et al. (2019), e.g. The Tables.¦ Reed v. Moss is older.");
    check("GOV. REED: Ann has a Ph.D. in law.");
}

#[test]
fn an_abbreviation_can_end_a_sentence() {
    check("She left the U.S.¦ He stayed at Acme Inc.¦ \"It was plan B.\"¦ Reed agreed.");
}

#[test]
fn numbers_and_addresses_stay_whole() {
    check("It cost $3.5 million, or .4 of it.¦ It rose 2.1.¦ Then it fell.");
    check("See www.Example.org/a.Html?Id=1 or call user.Name() at a.Bell@example.org today.");
}

#[test]
fn closing_marks_stay_with_their_sentence() {
    check("\"We ran.\"¦ (It was dark.)¦ ‘Why?’¦ Nobody knew.[12]¦ \"He said 'go.' \"¦ We went.");
    check("\"Why?\" he asked.¦ \"Go!\" Ann Reed said.¦ \"Now?\"¦ Reed said that it was late.");
}

#[test]
fn an_ellipsis_ends_a_sentence_only_before_a_plain_start() {
    check("We waited ... and waited . . . Marlow was dark...¦ Then it shook.");
}

#[test]
fn a_citation_stays_with_its_quotation() {
    check("It was \"a lasting harm\" (Marlow 12).¦ The ledger ends there . . . .¦ Reed knows why.");
    check("It said \"the harm will last [...]\" (Marlow 12).¦ Moss agreed [...] Reed did not.");
    check("\"It will last.\" (Marlow, 2019, p. 12)¦ Moss agreed.¦ \"Why?\"¦ (He knew.)");
}

#[test]
fn a_footnote_stays_with_its_sentence() {
    check("It was widened twice.3¦ Barges left.[citation needed]¦ A trust runs it.²¦ Few come.");
    check("See Fig.3 Left and version 2.3 Beta.");
}

#[test]
fn a_list_on_one_line_keeps_each_number_with_its_item() {
    check("It ordered three things:¦ 1. Repay the savers¦ 2. Close the fund¦ 3. Say sorry");
    check("1.) Drop down¦ 2.) Take cover.¦ It helps.");
    check("a) Drop down¦ b) Take cover");
    check("Bring:¦ • water¦ • 2. A torch");
    check("You may not (a) sell it or (b) lend it.¦ He was No. 1.¦ She came 2.¦ Both won.");
    check("4.2. Fees are due.¦ IV. Costs are not.");
}

#[test]
fn a_wrapped_clause_in_capitals_is_one_sentence() {
    check(
        "9. ANY DISPUTE OVER THE BERTH, ITS FEES OR THE UPKEEP OF THE\n\
        QUAY SHALL BE SETTLED UNDER THE LAW THAT IS IN FORCE IN THE\n\
        PROVINCE OF ZEELAND ON THE DAY WHEN THE DISPUTE FIRST\nARISES.",
    );
    check("NEITHER PARTY GIVES ANY WARRANTY WHATEVER\nCONCERNING THE BERTH.");
}

#[test]
fn german_spanish_and_french_have_their_own_abbreviations() {
    check(
        "Das Gericht hat am 3. Oktober entschieden.¦ Die Firma muss u. a. ca. 2,5 Mio. Euro zahlen.¦ \
        Das Urteil nach § 263 Abs. 3 StGB ist z. B. für Anleger wichtig.¦ Er wurde 30.¦ Sie nicht.",
    );
    check("Er sagte: „Das Geld ist weg.“¦ Niemand kam.¦ »Warum?«¦ Es fällt am 14. Mai in Bremen.");
    check("La Sra. Ruiz vive en EE. UU. desde 2001.¦ ¿Por qué?¦ Lo dice la pág. 4 del libro.");
    check("M. Roux est né en 52 av. J.-C.¦ Il dit : « C'est fini.\u{a0}»¦ « Viens ! » dit-elle.");
    check("I am 30.¦ Bob is my ex.¦ Ann is not.");
}

#[test]
fn what_has_no_width_is_no_sentence() {
    assert_eq!(
        pieces("\u{200b}\n\nIt shook.\u{200b} It fell.\n\n\u{200e}"),
        ["It shook.", "It fell."]
    );
}

#[test]
fn the_spacing_of_cnn_and_the_daily_mail_is_understood() {
    check("Scroll down for video .¦ Reed was . jailed in the U.S .¦ Moss was not .");
    check(
        "A court has heard.¦Shocking claims followed, he said.¦\"We left.\"¦The jury sat .¦Reed rose.",
    );
}

#[test]
fn text_without_capitals_is_split_at_its_stops() {
    check("the room was ok.¦ we left at 9 a.m. sharp!¦ would we return?¦ no .¦ never");
    check("Yahoo! said the room was lovely.¦ we agreed.");
}

#[test]
fn wrapped_lines_are_joined() {
    let text = "Harbour wall cracks\n¦\
        A strong earthquake shook the town of Port\n\
        Marlow on Tuesday, cutting power, said Dr.\n\
        Reed.¦ It was the worst since that of March\n\
        12.¦ Nobody died, according to a report in\n\
        The Courier.¦ The town's harbour master told\n\
        The Times that the wall, built in stone\n\
        - not concrete - would stand.\n\n¦Next came rain\n \n¦and wind";
    check(text);
    check(&text.replace('\n', "\r\n"));
    check("The quake was felt across the region, said a spokesman for President\nMoss on Friday.");
}

#[test]
fn headlines_and_single_lines_are_split() {
    check("Strong quake shakes Port Marlow overnight\n¦Nobody died.");
    check(
        "Quake shakes the town of Port Marlow\n¦Rescuers search a hotel for guests\n¦Power is cut .",
    );
    check("They moved to the U.S.\n¦Reed stayed.\n¦iPhones sold out.");
    check("# What we know of\n¦it so far.\n¦---\n¦| a | b |\n¦| c | d |");
}

#[test]
fn list_items_are_split() {
    check(
        "Bring these:\n¦- water\n¦- a torch, and\n¦* a radio that runs on\n  batteries.\n¦• maps",
    );
    check("Steps:\n¦1. Drop down.¦ Stay there.\n¦2. take cover\n¦3) hold on\n¦(a) firmly.");
}

#[test]
fn speaker_turns_are_split() {
    check("Ann: did you feel it\n¦Bob Moss: yes the whole house shook and\n¦Ann: mine too");
    check(
        "ann: did you feel the quake last night\n¦bob: yes the whole house shook a lot\n¦ann: oh",
    );
    check("ANN: did you feel it ¦BOB MOSS: yes I did ¦ANN: so did I");
    check("[00:01] did you feel the quake last night\n¦[00:04] yes and the whole house shook");
    check("did you feel it\n¦yes the whole house shook for a minute\n¦mine too");
    check("Review: we saw Alien: Covenant twice.");
}

#[test]
fn other_scripts_have_their_own_stops() {
    check("地震发生了。¦你没事吧？¦“没事！”¦他走了。");
    check("地震了!¦你没事吧?¦损失3.5亿元。");
    check("「逃げろ！」と彼は言った。¦भूकंप आया।¦ सब ठीक हैं।");
}

#[test]
fn a_stretch_without_stops_is_cut_before_clauses() {
    let text = "so we walked down to the old harbour wall to look at the boats ".repeat(40);
    let pieces = pieces(&text);
    assert!(pieces.len() > 5);
    for piece in pieces {
        assert!(piece.starts_with("so we") && piece.len() <= 300, "{piece}");
    }
    check(&format!("It was {}long.", "very, ".repeat(100)));
}

fn assert_covers(text: &str) {
    let mut end = 0;
    for range in split(text) {
        assert!(text[end..range.start].chars().all(is_invisible));
        let piece = &text[range.clone()];
        assert!(!piece.is_empty() && piece == piece.trim());
        assert!(piece.chars().count() <= 750);
        end = range.end;
    }
    assert!(text[end..].chars().all(is_invisible));
}

// At this size a quadratic rule would not finish.
#[test]
fn long_runs_of_one_pattern_are_covered() {
    let patterns =
        [".", ". ", "a.", "A. ", "\"", ".\"", ".[1", "地", "a\n", "A: ", "1. ", ") ", "é", "a.\n"];
    for pattern in patterns {
        assert_covers(&pattern.repeat(100_000));
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn ranges_cover_any_text(text in ".{0,200}") {
        assert_covers(&text);
    }

    #[test]
    fn ranges_cover_any_mix_of_marks(parts in vec(select(&[
        " ", " ", "\n", "\r\n", "\u{a0}", ".", "?", "…", "。", "\"", "”", ")", "[1]", "- ", "1", ":",
        ",", "The", "1.", "2.", "•", "“", " (A 1)", "der", "Dr", "U.S", "ANN:", "and", "é", "地", "a fairly long run of plain words",
    ][..]), 0..300)) {
        assert_covers(&parts.concat());
    }
}
