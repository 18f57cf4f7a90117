//! Gives the frontmatter's keys their meaning.

use std::ops::Range;

use skillmap_abi::text::near;
use skillmap_abi::{Diagnostic, Metadata, Report};

use super::rules;
use super::switch::Switch;
use crate::frontmatter::yaml::{Node, NodeKind, Numbers};
use crate::frontmatter::{self, Header, KeyHints, needs_quotes};

pub(super) struct Text {
    pub(super) text: String,
    pub(super) span: Range<usize>,
}

pub(super) struct Fields {
    pub(super) name: Option<Text>,
    pub(super) description: Text,
    pub(super) metadata: Metadata,
    /// The byte ranges of the fields that the engine checks across skills, such as `aliases`.
    pub(super) spans: Vec<(&'static str, Range<usize>)>,
}

type ListField = fn(&mut Metadata) -> &mut Vec<String>;

#[derive(Clone, Copy)]
pub(crate) enum Field {
    Name,
    Description,
    ArgumentHint,
    Model,
    DisableModelInvocation,
    UserInvocable,
    Tools,
    List(ListField),
}

pub(super) const KEYS: [(&str, Field); 19] = [
    ("name", Field::Name),
    ("description", Field::Description),
    ("argument-hint", Field::ArgumentHint),
    ("model", Field::Model),
    ("disable-model-invocation", Field::DisableModelInvocation),
    ("user-invocable", Field::UserInvocable),
    ("allowed-tools", Field::Tools),
    ("preferred_tools", Field::Tools),
    ("aliases", Field::List(|all| &mut all.aliases)),
    ("triggers", Field::List(|all| &mut all.triggers)),
    ("example_queries", Field::List(|all| &mut all.example_queries)),
    ("when_not_to_use", Field::List(|all| &mut all.when_not_to_use)),
    ("next_skills", Field::List(|all| &mut all.next_skills)),
    ("preferred_sequence", Field::List(|all| &mut all.preferred_sequence)),
    ("entry_criteria", Field::List(|all| &mut all.entry_criteria)),
    ("decision_rules", Field::List(|all| &mut all.decision_rules)),
    ("failure_recovery", Field::List(|all| &mut all.failure_recovery)),
    ("exit_criteria", Field::List(|all| &mut all.exit_criteria)),
    ("anti_patterns", Field::List(|all| &mut all.anti_patterns)),
];

/// The keys that hold free text, or a list of phrases or sentences.
const PROSE_KEYS: [&str; 13] = [
    "description",
    "when_to_use",
    "argument-hint",
    "compatibility",
    "triggers",
    "example_queries",
    "when_not_to_use",
    "preferred_sequence",
    "entry_criteria",
    "decision_rules",
    "failure_recovery",
    "exit_criteria",
    "anti_patterns",
];

/// What the frontmatter reader needs to know about the keys of a SKILL.md.
pub(super) static KEY_HINTS: KeyHints = KeyHints {
    is_known: |key| field(key).is_some(),
    is_prose,
    is_text,
    has_text_below: |key| key == "description",
    grants_permissions: |key| matches!(field(key), Some((_, Field::Tools))),
};

/// Whether a key holds prose, where `#12` is more likely text than a comment.
fn is_prose(key: &str) -> bool {
    PROSE_KEYS.iter().any(|known| is_same_key(key, known))
}

/// Whether a key holds text even if that stands in brackets, as in `argument-hint: [a|b: c]`.
fn is_text(key: &str) -> bool {
    ["name", "description", "argument-hint"].iter().any(|known| is_same_key(key, known))
}

/// Whether two keys are the same in snake, kebab or camel spelling.
pub(crate) fn is_same_key(typed: &str, known: &str) -> bool {
    fn letters(key: &str) -> impl Iterator<Item = u8> {
        key.bytes().filter(|byte| !b"-_".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    typed.bytes().next() == known.bytes().next()
        && (typed == known || letters(typed).eq(letters(known)))
}

pub(crate) fn field(typed: &str) -> Option<(&'static str, Field)> {
    KEYS.iter().find(|(known, _)| is_same_key(typed, known)).copied()
}

impl Fields {
    pub(super) fn read(header: &Header<'_>, report: &mut Report) -> Option<Self> {
        let (mut name, mut description) = (None, None);
        let (mut metadata, mut spans) = (Metadata::default(), Vec::new());
        let mut is_disabled = Switch::new("disable-model-invocation", true);
        let mut is_user_invocable = Switch::new("user-invocable", false);
        header.report_duplicate_keys(report);
        for (key, value) in header.entries() {
            let compound = key.text().is_none().then(|| text(header, key, report)).flatten();
            let typed = key.text().or(compound.as_deref()).unwrap_or_default();
            let Some((known, field)) = field(typed) else {
                metadata.extra.insert(typed.to_owned(), value.to_json(Numbers::AsTyped).into());
                continue;
            };
            match field {
                Field::Name => name = required_text(header, value, report),
                Field::Description => description = required_text(header, value, report),
                Field::ArgumentHint => metadata.argument_hint = text(header, value, report),
                Field::Model => metadata.model = text(header, value, report),
                Field::DisableModelInvocation => {
                    is_disabled.read(key, value, report);
                    metadata.disable_model_invocation = is_disabled.value().unwrap_or(false);
                }
                Field::UserInvocable => {
                    is_user_invocable.read(key, value, report);
                    if let Some(value) = is_user_invocable.value() {
                        metadata.extra.insert(known.to_owned(), value.into());
                    }
                }
                Field::Tools => {
                    add_tools(&mut metadata.allowed_tools, &list(header, value, true, report))
                }
                Field::List(of) => of(&mut metadata).extend(list(header, value, false, report)),
            }
            match known {
                "description" => spans.push(("description", value.span.clone())),
                "allowed-tools" => spans.push(("allowedTools", value.span.clone())),
                "aliases" => spans.push(("aliases", value.span.clone())),
                "next_skills" => spans.push(("nextSkills", value.span.clone())),
                _ => {}
            }
        }
        if description.is_none() {
            report.push(no_description(header));
        }
        Some(Self { name, description: description?, metadata, spans })
    }
}

/// A value as typed, even where YAML sees a list, as in `argument-hint: [path]`.
fn text(header: &Header<'_>, value: &Node<'_>, report: &mut Report) -> Option<String> {
    let text = match value.text() {
        _ if value.is_null() => return None,
        Some(text) => text.trim().to_owned(),
        None => {
            // Quotes added inside it would become part of the text.
            let is_inside = |found: &&mut Diagnostic| {
                found.fix.iter().any(|edit| value.span.contains(&edit.start))
            };
            for found in report.diagnostics.iter_mut().filter(is_inside) {
                found.fix.clear();
            }
            frontmatter::fold(header.source(value).trim())
        }
    };
    (!text.is_empty()).then_some(text)
}

/// `name` or `description`, which other loaders take only as a string.
fn required_text(header: &Header<'_>, value: &Node<'_>, report: &mut Report) -> Option<Text> {
    let span = value.span.clone();
    let text = match &value.kind {
        NodeKind::List(items) if items.is_empty() => return None,
        NodeKind::Map(entries) if entries.is_empty() => return None,
        _ => text(header, value, report)?,
    };
    if value.text().is_none() {
        let mut found =
            needs_quotes("YAML reads this as a list or map, not text", span.clone(), &text);
        // Only a value that fills the rest of one line can be quoted with no other change.
        let (before, after) = (&header.text[..span.start], &header.text[span.end..]);
        let is_alone = before.trim_end().ends_with(':')
            && after.lines().next().is_none_or(|rest| rest.trim().is_empty());
        if !is_alone
            || text.contains('*')
            || header.source(value).contains('\n')
            || text.starts_with('-')
        {
            found.fix.clear();
        }
        report.push(found);
    }
    Some(Text { text, span })
}

fn list(
    header: &Header<'_>,
    value: &Node<'_>,
    is_left_whole: bool,
    report: &mut Report,
) -> Vec<String> {
    if let NodeKind::List(items) = &value.kind {
        return items.iter().filter_map(|item| text(header, item, report)).collect();
    }
    let text = text(header, value, report).unwrap_or_default();

    let items = text.split(|c| !is_left_whole && matches!(c, ',' | '\n')).map(str::trim);
    items.filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

/// Splits at commas and spaces outside parentheses. The items are joined first, since a list in
/// brackets splits `Bash(a, b)` in two.
pub(crate) fn add_tools(tools: &mut Vec<String>, items: &[String]) {
    let mut depth = 0_usize;
    let is_separator = |c: char| {
        depth = (depth + usize::from(c == '(')).saturating_sub(usize::from(c == ')'));
        depth == 0 && (c == ',' || c.is_whitespace())
    };
    for tool in items.join(", ").split(is_separator) {
        if !tool.is_empty() && !tools.iter().any(|known| known == tool) {
            tools.push(tool.to_owned());
        }
    }
}

fn no_description(header: &Header<'_>) -> Diagnostic {
    let mut keys = header.entries().iter().filter_map(|(key, _)| Some((key.text()?, &key.span)));
    let found = |message: &str| Diagnostic::new(&rules::NO_DESCRIPTION, message);
    let say_when = "say what the skill does and when to use it";
    match keys.rfind(|(key, _)| !near(key, ["description"]).is_empty()) {
        Some(("description", span)) => {
            found("`description` is empty").at(span.clone()).help(say_when)
        }
        Some((key, span)) => found("there is no `description`")
            .at(span.clone())
            .help(format!("rename `{key}` to `description`")),
        None => found("there is no `description`")
            .at(header.opening_fence())
            .help(format!("add `description:` and {say_when}")),
    }
}
