//! Pages of skills and of long text. A cursor into skills names the last id, so it stays good while
//! skills come and go.

use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use rmcp::ErrorData;
use serde_json::{Value, json};
use skillmap_workspace::{Skill, text};

use crate::Reply;

const MARK: &str = "after:";

pub(crate) fn cursor(last: &str) -> String {
    BASE64_URL_SAFE_NO_PAD.encode(format!("{MARK}{last}"))
}

/// The items that follow a cursor, of items that are sorted by `key`.
pub(crate) fn after<'a, T>(
    items: &'a [T],
    cursor: Option<&str>,
    key: impl Fn(&T) -> &str,
) -> Reply<&'a [T]> {
    let Some(cursor) = cursor.filter(|cursor| !cursor.is_empty()) else { return Ok(items) };
    let decoded =
        BASE64_URL_SAFE_NO_PAD.decode(cursor).ok().and_then(|bytes| String::from_utf8(bytes).ok());
    let last = decoded.as_ref().and_then(|text| text.strip_prefix(MARK));
    let last = last.ok_or_else(|| {
        ErrorData::invalid_params("the cursor is not one that this server gave", None)
    })?;
    Ok(&items[items.partition_point(|item| key(item) <= last)..])
}

/// `{<name>: [...], nextCursor}` for up to `size` items.
pub(crate) fn page<T>(
    name: &str,
    rest: &[T],
    size: usize,
    key: impl Fn(&T) -> &str,
    render: impl FnOnce(&[T]) -> Vec<Value>,
) -> Value {
    let items = &rest[..size.min(rest.len())];
    let mut page = json!({ name: render(items) });
    if let Some(last) = items.last().filter(|_| items.len() < rest.len()) {
        page["nextCursor"] = cursor(key(last)).into();
    }
    page
}

pub(crate) fn id(skill: &Arc<Skill>) -> &str {
    skill.id()
}

/// Clients warn about a result of over 10,000 tokens, and refuse one of over 25,000.
pub(crate) const PAGE_BYTES: usize = 24_000;

/// The part of a long text that starts at `cursor`, which ends by saying how to go on.
pub(crate) fn text_page(text: &str, cursor: &str) -> Result<String, String> {
    // A cursor holds a hash of all that came before, so that an edit there cannot skip any text.
    let cursor_at =
        |end: usize| format!("{end}{:06}", text::digest(&text.as_bytes()[..end]) % 1_000_000);
    let start = match cursor {
        "" => Some(0),
        _ => cursor.get(..cursor.len().saturating_sub(6)).and_then(|offset| offset.parse().ok()),
    };
    let start = start.filter(|&start| {
        text.is_char_boundary(start) && (cursor.is_empty() || cursor == cursor_at(start))
    });
    let start = start.ok_or(
        "the cursor is not one that this server gave, or the text or the arguments have changed; start again with no cursor",
    )?;
    let rest = &text[start..];
    if rest.len() <= PAGE_BYTES {
        return Ok(rest.to_owned());
    }
    let most = &rest[..rest.floor_char_boundary(PAGE_BYTES)];
    let page =
        most.rfind('\n').filter(|&end| end > PAGE_BYTES / 2).map_or(most, |end| &most[..=end]);
    let (end, total) = (start + page.len(), text.len());
    Ok(format!(
        "{page}\n[This is up to byte {end} of {total}. For more, call again with the same arguments and cursor \"{}\".]",
        cursor_at(end)
    ))
}
