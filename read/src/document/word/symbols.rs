//! Characters that Word stores by their place in a font.

use super::xml::Tag;

/// The font Symbol, in runs from these places. A space stands for a piece of a larger sign.
const SYMBOL: [(u32, &str); 2] = [
    (
        0x21,
        "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_ αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    ),
    (0xa1, "ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…  ↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑"),
];
/// The marks of forms and lists in the font Wingdings.
const WINGDINGS: [(u32, char); 8] = [
    (0x6f, '☐'),
    (0xa7, '▪'),
    (0xa8, '☐'),
    (0xe0, '→'),
    (0xfb, '✗'),
    (0xfc, '✓'),
    (0xfd, '☒'),
    (0xfe, '☑'),
];

/// The character of a `w:sym` element, if its font is known.
pub(super) fn symbol(tag: &Tag<'_>) -> Option<char> {
    let code = u32::from_str_radix(&tag.attribute("char")?, 16).ok()?;
    // Word may add 0xF000, to keep the place apart from Unicode's characters.
    let place = code & 0xff;
    match &*tag.attribute("font")? {
        "Symbol" => {
            let of_run =
                |(first, run): &(u32, &str)| run.chars().nth(place.checked_sub(*first)? as usize);
            SYMBOL.iter().find_map(of_run).filter(|c| *c != ' ')
        }
        "Wingdings" => WINGDINGS.iter().find(|it| it.0 == place).map(|it| it.1),
        _ => char::from_u32(code).filter(|_| (0x100..0xe000).contains(&code)),
    }
}
