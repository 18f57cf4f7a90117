//! Checks the size of the instructions.

use skillmap_abi::Diagnostic;

use super::rules;

/// The standard advises a body under this length.
const BODY_LINES: usize = 500;
/// Twice the standard's advice, as the count is only an estimate.
const BODY_TOKENS: usize = 10_000;

pub(super) fn oversized(body: &str) -> Option<Diagnostic> {
    let lines = memchr::memchr_iter(b'\n', body.as_bytes()).count();
    let tokens = (body.len() > BODY_TOKENS).then(|| skillmap_abi::text::estimate_tokens(body));
    let size = match tokens {
        _ if lines > BODY_LINES => {
            format!("{lines} lines; the standard advises under {BODY_LINES}")
        }
        Some(tokens) if tokens > BODY_TOKENS => {
            format!("about {tokens} tokens; the standard advises under 5000")
        }
        _ => return None,
    };
    let found = Diagnostic::new(&rules::LARGE_BODY, format!("the body has {size}"));
    Some(found.help("move detail to files in `references/`, and link to them"))
}
