//! Raised type, which run into the line would make `$5,0001` of an amount and its footnote.

/// How to write `raised` between `before` and `after`. A footnote's mark after a word, an amount
/// or a stop is left out. Any other number keeps its height, and letters, as of `2nd`, come down.
pub(super) fn written(before: &str, raised: &str, after: &str) -> String {
    let mark = raised.trim();
    let is_mark = mark.chars().all(|c| c.is_ascii_digit() || "[](),–−-*†‡ ".contains(c));
    if !is_mark || before.trim().is_empty() || before.ends_with('\n') {
        return raised.to_owned();
    }
    let letters = before.chars().rev().take(3).take_while(|c| c.is_alphabetic()).count();
    let figure = before.rsplit(|c: char| !c.is_ascii_digit()).next().unwrap_or("");
    let is_footnote = (letters == 3
        || (figure.len() > 1 && figure != "10")
        || before.ends_with(['.', ',', ';', ':', '?', '!', '"', '”', '’']))
        && !mark.starts_with(['-', '−'])
        && !after.trim_start().starts_with(['=', '+', '×']);
    let lifted = mark.chars().map(|c| match c {
        '-' | '−' => Some('⁻'),
        _ => "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10)? as usize),
    });
    let exponent: Option<String> = lifted.collect();
    let space = if raised.ends_with(char::is_whitespace) { " " } else { "" };
    exponent.filter(|_| !is_footnote).unwrap_or_default() + space
}
