use proptest::prelude::*;

use super::made::{column, pdf};
use super::{one, paged, read, refusal, seeded};

#[test]
fn a_sentence_crosses_a_page_without_its_header_and_number() {
    let page = |number: u32, top, lines: &[&str]| {
        let number = column(300, 760, &[&format!("Page {number} of 2")]);
        [column(72, 36, &["Harbour Lease, draft"]), column(72, top, lines), number].concat()
    };
    let first = [
        "The tenant pays the rent on the first day of each",
        "month. The landlord keeps the quay in good repair",
        "and dredges the berth whenever the tenant gives a",
    ];
    let second = ["written notice. Either side may end the lease."];
    let document = one("a.pdf", pdf(&[page(1, 680, &first), page(2, 90, &second)]));
    assert_eq!(
        paged(&document),
        [
            ("The tenant pays the rent on the first day of each month.", Some(1)),
            (
                "The landlord keeps the quay in good repair and dredges the berth whenever the \
                 tenant gives a written notice.",
                Some(1)
            ),
            ("Either side may end the lease.", Some(2)),
        ]
    );
}

#[test]
fn columns_are_read_in_turn_and_broken_words_are_joined() {
    let left = [
        "The board was fined for dumping",
        "silt in the estuary. The inspec-",
        "tors traced it to a dredger that",
        "the board had hired in March for",
    ];
    let right = [
        "work on the quay. Oyster growers",
        "said that they had lost a season",
        "and would ask the court for more",
        "than the board has offered them.",
    ];
    let mut lines = [column(72, 200, &left), column(320, 200, &right)].concat();
    lines.sort_by_key(|(_, top, _)| *top);
    assert_eq!(
        one("a.pdf", pdf(&[lines])).sentences().join(" "),
        [left, right].concat().join(" ").replace("- ", "")
    );
}

#[test]
fn a_misnamed_cut_or_empty_file_says_so() {
    let file = pdf(&[column(72, 200, &["The board was fined for dumping silt."])]);
    let misnamed = one("a.txt", &file);
    assert_eq!(misnamed.sentences(), ["The board was fined for dumping silt."]);
    assert_eq!(misnamed.warnings(), ["a.txt: it is misnamed, and was read as .pdf"]);
    assert!(refusal("a.pdf", &file[..40]).contains("damaged"));
    assert!(refusal("a.pdf", "").contains("empty"));
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn no_word_of_a_page_is_lost_or_moved(
        lines in prop::collection::vec(prop::collection::vec("[a-h]{2,8}", 3..8), 1..20),
    ) {
        let lines: Vec<_> = lines.iter().map(|words| words.join(" ")).collect();
        let page = column(72, 200, &Vec::from_iter(lines.iter().map(String::as_str)));
        prop_assert_eq!(one("a.pdf", pdf(&[page])).sentences().join(" "), lines.join(" "));
    }

    #[test]
    fn a_damaged_file_gives_a_document_or_a_reason(at: prop::sample::Index, byte: u8) {
        let mut file = pdf(&[column(72, 200, &["The board was fined for dumping silt."])]);
        *at.get_mut(&mut file) = byte;
        prop_assert_eq!(read("a.pdf", file).len(), 1);
    }
}
