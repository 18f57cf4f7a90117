//! Confines syntax errors. The grammar lacks some valid syntax, such as `await using` in a loop, and
//! tree-sitter's own recovery may then take the declarations around it too.

use super::nesting::{Token, tokens};
use crate::typescript::eval::ast::{ParseFailure, Span};

/// The words after which `{` opens a list of names or an object, and not a body.
const BEFORE_LISTS: [&str; 7] = ["import", "export", "const", "let", "var", "type", "default"];

const STATEMENT_STARTS: [&str; 12] = [
    "abstract",
    "class",
    "const",
    "declare",
    "enum",
    "export",
    "function",
    "import",
    "interface",
    "let",
    "namespace",
    "type",
];

/// The opening of a comment that never closes.
pub(super) fn unclosed_comment(source: &str) -> Option<Span> {
    let last = tokens(source).last()?;
    let is_unclosed = last.text.strip_prefix("/*").is_some_and(|rest| !rest.ends_with("*/"));
    is_unclosed.then_some((last.start, last.start + 2))
}

/// The source with spaces in place of each function body or class body that does not parse by
/// itself, and the places of those bodies.
pub(super) fn blank_unreadable_bodies(
    source: &str,
    is_valid: impl Fn(&str) -> Result<bool, ParseFailure>,
) -> Result<(String, Vec<Span>), ParseFailure> {
    let (mut kept, mut blanked) = (String::with_capacity(source.len()), Vec::new());
    for (start, end) in outermost_bodies(source) {
        let body = &source[start..end];
        if is_valid(&format!("async function* f() {body}"))?
            || is_valid(&format!("class C {body}"))?
            || is_valid(&format!("x = {body}"))?
        {
            continue;
        }
        kept += &source[kept.len()..=start];
        kept += &" ".repeat(body.len() - "{}".len());
        blanked.push((start, end));
    }
    kept += &source[kept.len()..];
    Ok((kept, blanked))
}

fn outermost_bodies(source: &str) -> Vec<Span> {
    let (mut bodies, mut previous) = (Vec::new(), "");
    let mut opening: Option<Token<'_>> = None;
    for token in tokens(source).filter(|token| !token.is_comment()) {
        let follows_header = (token.is_after_operand && !BEFORE_LISTS.contains(&previous))
            || previous == "=>"
            || (previous == ">" && !starts_with_key(&source[token.start..]));
        match opening {
            None if token.text == "{" && follows_header => opening = Some(token),
            Some(open)
                if token.text.starts_with([')', ']', '}']) && token.depth == open.depth + 1 =>
            {
                bodies.extend((token.text == "}").then_some((open.start, token.start + 1)));
                opening = None;
            }
            _ => {}
        }
        previous = token.text;
    }
    bodies
}

/// Tells the object in `<Skill>{ id: 1 }` from the body in `f(): Promise<T> { … }`.
fn starts_with_key(braces: &str) -> bool {
    tokens(braces).filter(|token| !token.is_comment()).nth(2).is_some_and(|token| token.text == ":")
}

/// Cuts the source before each declaration that starts a line outside all brackets, so that each
/// part can be parsed alone.
pub(super) fn top_level_parts(source: &str) -> Vec<Span> {
    let (mut starts, mut previous) = (vec![0], "");
    for token in tokens(source).filter(|token| !token.is_comment()) {
        if token.depth == 0
            && STATEMENT_STARTS.contains(&token.text)
            && source[..token.start].trim_end_matches([' ', '\t']).ends_with(['\n', ';'])
            && !matches!(previous, "=" | "export" | "default" | "declare")
        {
            starts.push(token.start);
        }
        previous = token.text;
    }
    starts.push(source.len());
    starts.windows(2).map(|pair| (pair[0], pair[1])).collect()
}
