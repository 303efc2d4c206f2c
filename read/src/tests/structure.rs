use crate::{Document, Role};

#[test]
fn headings_bylines_and_repeats_are_told_from_prose() {
    let text = "By Ann Lee\n\n(g) Governing Law. The laws of Zeeland apply to this lease.\n\n\
                The rent is due in May.\n\nThe rent is due in May.";
    let document = Document::from_text("a", text).unwrap();
    let roles = document.places().iter().map(|place| place.role);
    let expected = [Role::Aside, Role::Heading, Role::Prose, Role::Prose, Role::Aside];
    assert_eq!(Vec::from_iter(roles), expected);
    assert_eq!(&*document.places()[2].heading.as_ref().unwrap().text, "(g) Governing Law.");
}

#[test]
fn an_item_has_the_lead_in_of_its_own_list() {
    let text = "The tenant must not:\n\n(a) keep any of these:\n\n(i) dogs or cats;\n\n\
                (b) sublet the flat.\n\nThe landlord may visit in May.";
    let document = Document::from_text("a", text).unwrap();
    let lead_ins = document.places().iter().map(|it| it.lead_in.as_ref().map(|it| it.line));
    assert_eq!(Vec::from_iter(lead_ins), [None, Some(0), Some(1), Some(0), None]);
}
