//! Finds the route whose id is a contract's file name.
//!
//! An id cannot be turned back into a URL, since `a-b` may be `/a/b` or `/a-b`. So this descends
//! into just those folders that continue the id.

use skillmap_abi::{EntryKind, Host, path};

use super::pattern::Pattern;
use crate::typescript::eval::Evaluator;

/// The deepest folder to search. A route group such as `(shop)` uses up none of the id, so without
/// a limit a cycle of symbolic links would never end.
const DEEPEST: usize = 64;

/// `None` unless exactly one URL has this id.
pub(super) fn find(
    evaluator: &Evaluator<'_>,
    host: &Host<'_>,
    scope: &str,
    route_id: &str,
) -> Option<Pattern> {
    let id = route_id.to_lowercase();
    let top = path::join(scope, routes_folder(evaluator, host, scope).unwrap_or("app"))?;
    // Each folder, its URL, and what is left of the id.
    let mut pending = vec![(top.clone(), String::new(), id.as_str())];
    if id == "index" {
        pending.push((top, String::new(), ""));
    }
    let mut urls = Vec::new();
    while let Some((folder, url, rest)) = pending.pop() {
        let has_route = || {
            ["route.ts", "route.js"].iter().any(|file| host.is_file(&path::child(&folder, file)))
        };
        if rest.is_empty() && has_route() {
            urls.push(if url.is_empty() { "/".to_owned() } else { url });
            continue;
        }
        let Ok(entries) = host.list(&folder) else { continue };
        let folders = entries.iter().filter(|entry| entry.kind == EntryKind::Folder);
        if folder.matches('/').count() >= DEEPEST {
            continue;
        }
        for entry in folders {
            let name = entry.name.as_str();
            if name.starts_with('(') && name.ends_with(')') {
                pending.push((path::child(&folder, name), url.clone(), rest));
            } else if let Some(rest) = after_segment(rest, name) {
                let url = if name.starts_with('@') { url.clone() } else { format!("{url}/{name}") };
                pending.push((path::child(&folder, name), url, rest));
            }
        }
    }
    urls.dedup();
    if let [only] = &urls[..] { Pattern::parse(only) } else { None }
}

/// What is left of an id after the part that `folder` gives.
fn after_segment<'a>(id: &'a str, folder: &str) -> Option<&'a str> {
    let (id, name) = match folder.as_bytes() {
        [b'_', ..] => return None,
        [b'[', ..] => {
            (id.strip_prefix('$')?, folder.trim_matches(['[', ']']).trim_start_matches("..."))
        }
        _ => (id, folder),
    };
    let rest = if name.is_ascii() {
        id.split_at_checked(name.len()).filter(|(start, _)| start.eq_ignore_ascii_case(name))?.1
    } else {
        id.strip_prefix(&name.to_lowercase())?
    };
    if rest.is_empty() {
        Some(rest)
    } else {
        rest.strip_prefix('-').filter(|rest| !rest.is_empty())
    }
}

fn routes_folder<'a>(evaluator: &Evaluator<'a>, host: &Host<'_>, scope: &str) -> Option<&'a str> {
    let mut files = crate::mandu::MANDU_CONFIGS.iter().map(|name| path::child(scope, name));
    let (bytes, file) = files.find_map(|file| Some((host.read(&file).ok()?, file)))?;
    memchr::memmem::find(&bytes, b"routesDir")?;
    evaluator.default_export_of(&file).get("fsRoutes").get("routesDir").as_text()
}
