//! Carries integers beyond 64 bits through rmcp, whose JSON values would round them. In a request,
//! each becomes text with a mark before it, and in a skill's input a number again.

use std::borrow::Cow;
use std::ops::Range;

use serde_json::Value;

/// A NUL and a word, as JSON spells them.
const MARK: &str = "\"\\u0000integer:";

pub(crate) fn has_long_integer(json: &str) -> bool {
    !long_integers(json.as_bytes()).is_empty()
}

pub(crate) fn mark_long_integers(json: &[u8]) -> Cow<'_, [u8]> {
    let (mut marked, mut copied) = (Vec::new(), 0);
    for integer in long_integers(json) {
        marked.extend(
            [&json[copied..integer.start], MARK.as_bytes(), &json[integer.clone()], b"\""].concat(),
        );
        copied = integer.end;
    }
    if copied == 0 { json.into() } else { [&marked, &json[copied..]].concat().into() }
}

/// `input` as JSON text, with each marked integer as it was sent.
pub(crate) fn to_text(input: &Value) -> String {
    let text = input.to_string();
    let mut parts = text.split(MARK);
    let mut exact = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.split_once('"').filter(|(digits, _)| is_integer(digits.as_bytes())) {
            Some((digits, rest)) if !exact.ends_with('\\') => exact.extend([digits, rest]),
            _ => exact.extend([MARK, part]),
        }
    }
    exact
}

fn is_integer(token: &[u8]) -> bool {
    let digits = token.strip_prefix(b"-").unwrap_or(token);
    !digits.is_empty() && digits.iter().all(u8::is_ascii_digit)
}

fn long_integers(json: &[u8]) -> Vec<Range<usize>> {
    let (mut found, mut at, mut is_in_string) = (Vec::new(), 0, false);
    while let Some(&byte) = json.get(at) {
        let mut length = 1;
        match byte {
            b'"' => is_in_string = !is_in_string,
            b'\\' => length = 2,
            b'-' | b'0'..=b'9' if !is_in_string => {
                length = json[at..].iter().take_while(|c| b"+-.0123456789eE".contains(c)).count();
                let token = String::from_utf8_lossy(&json[at..at + length]);
                let fits = token.parse::<i64>().is_ok() || token.parse::<u64>().is_ok();
                if is_integer(token.as_bytes()) && !fits {
                    found.push(at..at + length);
                }
            }
            _ => {}
        }
        at += length;
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_number_comes_back_as_it_was_sent() {
        let sent = r#"{"a":[-123456789012345678901234567890,1.5,7],"b":"\" 123456789012345678901234567890"}"#;
        assert_eq!(
            to_text(&serde_json::from_slice(&mark_long_integers(sent.as_bytes())).unwrap()),
            sent
        );
    }
}
