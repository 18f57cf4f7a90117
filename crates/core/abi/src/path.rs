//! Paths as scanners see them: relative to the root, with `/`, and `""` for the root itself.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// The folder that holds `path`.
pub fn parent(path: &str) -> &str {
    split(path).0
}

/// The last segment.
pub fn file_name(path: &str) -> &str {
    split(path).1
}

/// The folder and the last segment.
pub fn split(path: &str) -> (&str, &str) {
    // Segments are short, so a plain loop beats a vectorised search.
    match path.bytes().rposition(|byte| byte == b'/') {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => ("", path),
    }
}

/// `folder`, then each folder above it, ending with the root.
pub fn ancestors(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| parent(folder)))
}

/// `name` inside `folder`.
pub fn child(folder: &str, name: &str) -> String {
    if folder.is_empty() || name.is_empty() {
        [folder, name].concat()
    } else {
        [folder, "/", name].concat()
    }
}

/// Follows `relative`, with its `.` and `..`, from `folder`. `None` if that leaves the root.
pub fn join(folder: &str, relative: &str) -> Option<String> {
    if relative.starts_with('/') {
        return None;
    }
    let mut joined = String::with_capacity(folder.len() + relative.len() + 1);
    joined.push_str(folder);
    for segment in relative.split('/') {
        match segment {
            "" | "." => {}
            ".." if joined.is_empty() => return None,
            ".." => joined.truncate(parent(&joined).len()),
            name if joined.is_empty() => joined.push_str(name),
            name => joined.extend(["/", name]),
        }
    }
    Some(joined)
}

/// `path` relative to `folder`, if it is that folder or lies under it.
pub fn strip<'a>(path: &'a str, folder: &str) -> Option<&'a str> {
    let rest = path.strip_prefix(folder)?;
    if folder.is_empty() || rest.is_empty() { Some(rest) } else { rest.strip_prefix('/') }
}

/// Whether `path` is `folder` or lies under it.
pub fn is_within(path: &str, folder: &str) -> bool {
    strip(path, folder).is_some()
}

/// The folder above `tail`, if `path` ends in those whole segments: `web/spec/seeds` with the tail
/// `spec/seeds` gives `web`.
pub fn above<'a>(path: &'a str, tail: &str) -> Option<&'a str> {
    let rest = path.strip_suffix(tail)?;
    if rest.is_empty() { Some(rest) } else { rest.strip_suffix('/') }
}

/// The id of a skill with this scope and local id.
pub fn qualify(scope: &str, local_id: &str) -> String {
    if scope.is_empty() { local_id.to_owned() } else { [scope, ":", local_id].concat() }
}

/// Text as one segment of an id: NFC, lower case, and `-` for each run of anything but letters,
/// digits, `_`, `+` and `#`.
pub fn slug(text: &str) -> String {
    let lower = if text.is_ascii() {
        text.to_ascii_lowercase()
    } else {
        text.to_lowercase().nfc().collect()
    };
    let mut slug = String::with_capacity(lower.len());
    for word in lower.split(|c| !is_id_character(c)).filter(|word| !word.is_empty()) {
        if !slug.is_empty() {
            slug.push('-');
        }
        slug.push_str(word);
    }
    slug
}

/// Whether `id` may be a local id. Such an id is also safe as a relative path.
pub fn is_local_id(id: &str) -> bool {
    id.split('/').all(|segment| {
        segment.starts_with(is_id_character)
            && !segment.ends_with('.')
            && segment.chars().all(|c| is_id_character(c) || matches!(c, '-' | '.'))
    })
}

fn is_id_character(c: char) -> bool {
    // Scripts such as Devanagari and Thai spell their letters with combining marks.
    c.is_alphanumeric() || matches!(c, '_' | '+' | '#') || (!c.is_ascii() && is_combining_mark(c))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slugs_keep_letters_of_any_script() {
        for (text, expected) in [
            ("File Ops", "file-ops"),
            ("--api-todos-$id!", "api-todos-id"),
            ("C++ & C#", "c++-c#"),
            ("Cafe\u{301}", "café"),
            ("हिन्दी", "हिन्दी"),
            ("🚀", ""),
        ] {
            assert_eq!(slug(text), expected);
        }
    }

    #[test]
    fn join_stays_under_the_root() {
        assert_eq!(join("a/b", "./../c//d").as_deref(), Some("a/c/d"));
        assert_eq!(join("a", "../../c"), None);
        assert_eq!(join("a", "/etc"), None);
    }

    #[test]
    fn a_local_id_cannot_climb_or_look_like_a_flag() {
        assert!(is_local_id("ops/sendMail.v2"));
        for id in ["", "..", "a/../b", "/a", "a//b", "-a", "a b", "a:b", "a\\b"] {
            assert!(!is_local_id(id), "{id}");
        }
    }
}
