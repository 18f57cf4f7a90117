//! The values of JavaScript's literals.

/// The text between the quotes of a string or template, with its escapes read.
pub(super) fn text(raw: &str) -> String {
    if !raw.contains(['\\', '\r']) {
        return raw.to_owned();
    }
    let raw = raw.replace("\r\n", "\n").replace('\r', "\n");
    // Two `\u` escapes may spell one character.
    let mut units: Vec<u16> = Vec::with_capacity(raw.len());
    let mut rest = raw.as_str();
    while let Some((before, after)) = rest.split_once('\\') {
        units.extend(before.encode_utf16());
        let (code, after) = escape(after);
        match code.map(|code| (code, char::from_u32(code))) {
            Some((_, Some(c))) => units.extend(c.encode_utf16(&mut [0; 2]).iter()),
            Some((surrogate, None)) => units.push(surrogate as u16),
            None => {}
        }
        rest = after;
    }
    units.extend(rest.encode_utf16());
    String::from_utf16_lossy(&units)
}

/// The code point that the text after a backslash starts with, and the rest.
fn escape(text: &str) -> (Option<u32>, &str) {
    let mut characters = text.chars();
    let Some(first) = characters.next() else { return (None, "") };
    let rest = characters.as_str();
    let hex = match first {
        'u' if rest.starts_with('{') => rest[1..].split_once('}'),
        'u' => rest.split_at_checked(4),
        'x' => rest.split_at_checked(2),
        _ => None,
    };
    if let Some((digits, rest)) = hex {
        return (u32::from_str_radix(digits, 16).ok(), rest);
    }
    let meant = match first {
        '\n' | '\u{2028}' | '\u{2029}' => return (None, rest),
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'b' => '\u{8}',
        'f' => '\u{C}',
        'v' => '\u{B}',
        '0' => '\0',
        other => other,
    };
    (Some(meant.into()), rest)
}

/// `None` for a bigint.
pub(super) fn number(raw: &str) -> Option<f64> {
    let digits = raw.replace('_', "");
    let radix = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => 16,
        [b'0', b'o' | b'O', ..] => 8,
        [b'0', b'b' | b'B', ..] => 2,
        _ => return digits.parse().ok(),
    };
    u128::from_str_radix(&digits[2..], radix).ok().map(|whole| whole as f64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_and_numbers_read_as_in_javascript() {
        assert_eq!(text("\\uD83D\\uDE00\\u{1F600}\\x41\\n\\q\\\r\n\\\\\r\n"), "😀😀A\nq\\\n");
        assert_eq!(
            ["1_000", "0xFF", ".5e1", "1n"].map(number),
            [Some(1e3), Some(255.0), Some(5.0), None]
        );
    }
}
