//! JSON as Python writes it, which has `NaN`, `Infinity` and whole numbers of any length.

use serde_json::Value;

/// Whether reading `value` may have rounded a long whole number, such as an id.
pub(super) fn may_be_rounded(value: &Value) -> bool {
    match value {
        Value::Number(number) => {
            number.is_f64() && number.as_f64().is_some_and(|it| it.abs() > 9e18)
        }
        Value::Array(items) => items.iter().any(may_be_rounded),
        Value::Object(fields) => fields.values().any(may_be_rounded),
        _ => false,
    }
}

/// What [`mended`] finds at the start of a text.
pub(super) enum Mended {
    /// The object as strict JSON, and how many bytes it had.
    Object(Vec<u8>, usize),
    Unfinished,
    /// It is wrong in some other way.
    Invalid,
}

/// Writes null for what is not a number, and puts quotes around a long whole number.
pub(super) fn mended(text: &[u8]) -> Mended {
    let (mut strict, mut at, mut depth, mut last) = (Vec::new(), 0, 0, b',');
    while let Some(&first) = text.get(at) {
        let rest = &text[at..];
        let in_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+-.".contains(byte);
        let length = match first {
            b'"' => {
                let mut is_escaped = false;
                let mut ends = |byte: &u8| {
                    let was_escaped = std::mem::replace(&mut is_escaped, false);
                    is_escaped = !was_escaped && *byte == b'\\';
                    *byte == b'\n' || (*byte == b'"' && !was_escaped)
                };
                let Some(inside) = rest[1..].iter().position(&mut ends) else {
                    return Mended::Unfinished;
                };
                inside + 2
            }
            _ => rest.iter().take_while(in_word).count().max(1),
        };
        let token = &rest[..length];
        // Without these checks, a row that lacks its end would be followed to the end of the file.
        let is_misplaced = first == b'{' && !b",:[".contains(&last);
        if is_misplaced || (first == b'"' && !token.ends_with(b"\"")) || (at == 0 && first != b'{')
        {
            return Mended::Invalid;
        }
        let digits = token.strip_prefix(b"-").unwrap_or(token);
        if matches!(digits, b"NaN" | b"Infinity") {
            strict.extend(b"null");
        } else if digits.len() > 18 && digits.iter().all(u8::is_ascii_digit) {
            strict.extend([b"\"", token, b"\""].concat());
        } else {
            strict.extend(token);
        }
        at += length;
        last = if first.is_ascii_whitespace() { last } else { first };
        depth += i32::from(b"{[".contains(&first)) - i32::from(b"}]".contains(&first));
        if depth == 0 {
            return Mended::Object(strict, at);
        }
    }
    Mended::Unfinished
}
