//! Raised type, which run into the line would make `$5,0001` of an amount and its footnote.

/// Units that are squared and cubed.
const UNITS: [&str; 9] = ["m", "cm", "mm", "km", "ft", "yd", "mi", "µm", "s"];

/// How to write `raised` between `before` and `after`. An exponent keeps its height, a footnote's
/// mark is left out, and letters, as of `2nd`, come down.
pub(super) fn written(before: &str, raised: &str, after: &str) -> String {
    let mark = raised.trim();
    let is_mark = mark.chars().all(|c| c.is_ascii_digit() || "[](),–−-*†‡ ".contains(c));
    if !is_mark || before.trim().is_empty() || before.ends_with('\n') {
        return raised.to_owned();
    }
    let in_word =
        |c: char| c.is_alphanumeric() || matches!(c, ',' | '.' | '$' | '£' | '€' | '\'' | '’');
    let end = &before[before.ceil_char_boundary(before.len().saturating_sub(8))..];
    let base = end.rsplit(|c| !in_word(c)).next().unwrap_or("");
    let unit = base.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == ',');
    let is_symbol =
        base.chars().count() == 1 && base.chars().all(|c| c.is_alphanumeric() && !c.is_uppercase());
    let is_power = base == "10"
        || is_symbol
        || (UNITS.contains(&unit) && matches!(mark, "2" | "3"))
        || mark.starts_with(['-', '−'])
        || after.trim_start().starts_with(['=', '+', '×']);
    let lifted = mark.chars().map(|c| match c {
        '-' | '−' => Some('⁻'),
        _ => "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(c.to_digit(10)? as usize),
    });
    let exponent: Option<String> = lifted.collect();
    let space = if raised.ends_with(char::is_whitespace) { " " } else { "" };
    exponent.filter(|_| is_power).unwrap_or_default() + space
}
