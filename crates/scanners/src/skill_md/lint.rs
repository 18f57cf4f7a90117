//! Checks the frontmatter against the Agent Skills standard and what real clients do.

use skillmap_abi::{Diagnostic, Report, Source, path};

use unicode_normalization::UnicodeNormalization;

use super::fields::{self, Fields, Text, is_same_key};
use super::rules;
use crate::frontmatter::yaml::{Node, NodeKind, Numbers};
use crate::frontmatter::{Header, needs_quotes};

const NAME_CHARS: usize = 64;
const DESCRIPTION_CHARS: usize = 1024;
const COMPATIBILITY_CHARS: usize = 500;

/// Keys outside [`fields::KEYS`] that are never reported as misspellings: those that some client
/// reads, and common ones that merely resemble such a key, as `mode` resembles `model`.
const OTHER_KEYS: [&str; 19] = [
    "license",
    "compatibility",
    "metadata",
    "paths",
    "globs",
    "context",
    "when_to_use",
    "agent",
    "arguments",
    "disallowed-tools",
    "effort",
    "background",
    "shell",
    "hooks",
    "mode",
    "date",
    "path",
    "agents",
    "content",
];

/// The checks that cost nothing, and so run in every scan.
pub(super) fn on_load(fields: &Fields, report: &mut Report) {
    if let Some(Text { text, span }) = &fields.name
        && let Some(fault) = name_fault(text)
    {
        let found = Diagnostic::new(&rules::NAME, format!("the name `{text}` {fault}"));
        report
            .push(found.at(span.clone()).help("use lower-case letters, digits and single hyphens"));
    }
    let Text { text, span } = &fields.description;
    if text.len() > DESCRIPTION_CHARS && text.chars().count() > DESCRIPTION_CHARS {
        let length = text.chars().count();
        let message =
            format!("the description has {length} characters; the limit is {DESCRIPTION_CHARS}");
        let found = Diagnostic::new(&rules::TOO_LONG, message).at(span.clone());
        report.push(found.help("move the detail to the body"));
    }
}

fn name_fault(name: &str) -> Option<&'static str> {
    let is_allowed = |c: char| c == '-' || c.is_alphanumeric();
    if name.len() > NAME_CHARS && name.chars().count() > NAME_CHARS {
        return Some("is longer than 64 characters");
    }
    if name.chars().any(char::is_uppercase) {
        return Some("has capital letters");
    }
    if name.starts_with('-') || name.ends_with('-') {
        return Some("starts or ends with a hyphen");
    }
    if name.contains("--") {
        return Some("has two hyphens in a row");
    }
    if !name.chars().all(is_allowed) && !name.nfkc().all(is_allowed) {
        return Some("has characters besides letters, digits and hyphens");
    }
    None
}

/// claude.ai refuses a description with anything that looks like an XML tag.
pub(super) fn description(Text { text, span }: &Text, report: &mut Report) {
    let tag = text.split('<').skip(1).find_map(|rest| {
        let (inside, _) = rest.split_once('>')?;
        inside
            .trim_start_matches('/')
            .starts_with(|c: char| c.is_ascii_alphabetic())
            .then_some(inside)
    });
    if let Some(tag) = tag {
        let found = Diagnostic::new(
            &rules::DESCRIPTION_TAG,
            format!("the description has the tag `<{tag}>`"),
        );
        report.push(found.at(span.clone()).help("write it without angle brackets"));
    }
}

pub(super) fn header(
    file: &Source<'_>,
    header: &Header<'_>,
    name: Option<&Text>,
    report: &mut Report,
) {
    let folder = path::file_name(path::parent(file.path()));
    match name {
        None => report.push(
            Diagnostic::new(&rules::NO_NAME, "there is no `name`, so some clients drop the skill")
                .at(header.opening_fence())
                .help(format!("add `name: {}`", path::slug(folder))),
        ),
        Some(Text { text, span })
            if !folder.is_empty() && text != folder && !text.nfkc().eq(folder.nfkc()) =>
        {
            let message = format!("the name `{text}` is not its folder's, `{folder}`");
            let found = Diagnostic::new(&rules::NAME_MISMATCH, message).at(span.clone());
            report.push(found.help(match folder {
                "skills" if file.folder_in_location().is_none() => {
                    format!("move it to `{}/{}/`", path::parent(file.path()), path::slug(text))
                }
                _ => format!("set `name: {folder}`, or rename the folder"),
            }));
        }
        Some(_) => {}
    }
    let has_mark = !file.bytes().first().is_some_and(u8::is_ascii) && header.fences.opening == 0;
    if has_mark || (header.fences.opening > 0 && header.fences.preamble.is_none()) {
        let what = if has_mark { "a byte-order mark" } else { "white space" };
        let message = format!("some loaders find no frontmatter after {what}");
        let found = Diagnostic::new(&rules::FIRST_BYTES, message).at(header.opening_fence());
        report.push(found.help("save it as plain UTF-8 with `---` as the first line"));
    }
    for (key, value) in header.entries() {
        let Some(name) = key.text() else { continue };
        report.diagnostics.extend(near_miss(name, key, header));
        let is_new = |found: &Diagnostic| {
            !report
                .diagnostics
                .iter()
                .any(|old| old.rule.name == found.rule.name && old.span == found.span)
        };
        let fault = value_fault(name, value, header).filter(is_new);
        report.diagnostics.extend(fault);
    }
}

fn near_miss(name: &str, key: &Node<'_>, header: &Header<'_>) -> Option<Diagnostic> {
    let known = fields::KEYS.iter().map(|(known, _)| *known).chain(OTHER_KEYS);
    if known.clone().any(|known| is_same_key(name, known)) {
        return None;
    }
    let is_present = |meant: &str| {
        header
            .entries()
            .iter()
            .any(|(key, _)| key.text().is_some_and(|key| is_same_key(key, meant)))
    };
    // Short words resemble each other by chance, so they may differ only in case.
    let is_misspelling_of = |meant: &&str| {
        let distance = strsim::osa_distance(&name.to_lowercase(), meant);
        let allows_one_edit = meant.len() > 5 || (*meant == "name" && name.len() == 4);
        distance <= meant.len() / 8 + usize::from(allows_one_edit)
    };
    let meant = known
        .filter(|meant| meant.len().abs_diff(name.len()) <= 2)
        .find(|meant| is_misspelling_of(meant) && !is_present(meant))?;
    let found = Diagnostic::new(&rules::NEAR_MISS, format!("no client reads `{name}`"));
    Some(found.at(key.span.clone()).help(format!("did you mean `{meant}`?")))
}

fn value_fault(key: &str, value: &Node<'_>, header: &Header<'_>) -> Option<Diagnostic> {
    let span = value.span.clone();
    let wrong_type = |wanted: &str| {
        let found = Diagnostic::new(&rules::FIELD_TYPE, format!("`{key}` should be {wanted}"));
        Some(found.at(value.span.clone()).help(format!("write it as {wanted}")))
    };
    let json = || value.to_json(Numbers::AsYaml);
    match (key, &value.kind) {
        _ if value.is_null() => None,
        ("name" | "description", NodeKind::Scalar { text, is_plain: true })
            if !json().is_some_and(|json| json.is_string()) =>
        {
            Some(needs_quotes("YAML reads this as a number or boolean, not text", span, text))
        }
        ("compatibility", NodeKind::Scalar { text, .. })
            if text.chars().count() > COMPATIBILITY_CHARS =>
        {
            let message =
                format!("`compatibility` is longer than {COMPATIBILITY_CHARS} characters");
            Some(Diagnostic::new(&rules::TOO_LONG, message).at(span).help("shorten it"))
        }
        ("license" | "compatibility", NodeKind::List(_) | NodeKind::Map(_)) => wrong_type("text"),
        ("metadata", NodeKind::Scalar { .. } | NodeKind::List(_)) => {
            wrong_type("a map of text to text")
        }
        ("metadata", NodeKind::Map(entries))
            if entries.iter().any(|(_, one)| {
                !one.to_json(Numbers::AsYaml).is_some_and(|json| json.is_string())
            }) =>
        {
            wrong_type("a map of text to text, with numbers in quotes")
        }
        ("disable-model-invocation" | "user-invocable", _)
            if !json().is_some_and(|json| json.is_boolean()) =>
        {
            wrong_type("a bare `true` or `false`")
        }
        ("allowed-tools" | "metadata", NodeKind::List(_) | NodeKind::Map(_))
            if header.source(value).starts_with(['[', '{']) =>
        {
            let message = format!("the standard's validator rejects `{key}` in brackets");
            let found = Diagnostic::new(&rules::FLOW_STYLE, message).at(span);
            Some(found.help("write one item a line, or tools separated by spaces"))
        }
        _ => None,
    }
}
