//! Reads Codex's switch for explicit-only skills from `agents/openai.yaml` beside a SKILL.md.

use std::ops::Range;

use skillmap_abi::{Diagnostic, Host, HostError, Report, Source, decode, path};

use super::fields::is_same_key;
use super::{rules, switch};
use crate::frontmatter::yaml::{self, Node, NodeKind};
use crate::limits;

const KEY: &str = "allow_implicit_invocation";

/// Why the file gives no clear answer.
struct Fault {
    message: String,
    span: Range<usize>,
}

impl Fault {
    fn new(message: impl Into<String>, span: Range<usize>) -> Self {
        Self { message: message.into(), span }
    }
}

/// Whether the file keeps the model from choosing the skill, or may have been meant to.
pub(super) fn hides_skill(file: &Source<'_>, host: &Host<'_>, report: &mut Report) -> bool {
    if !file.may_have_subfolder("agents") {
        return false;
    }
    let side_file = path::child(path::parent(file.path()), "agents/openai.yaml");
    let bytes = match host.read(&side_file) {
        Ok(bytes) => bytes,
        Err(HostError::NotFound | HostError::Hidden) => return false,
        // The host has reported this.
        Err(HostError::Unreadable) => return true,
        Err(HostError::TooLarge) => {
            report.push(warning("the file is too large", true).in_file(&side_file));
            return true;
        }
    };
    let fault = match read_policy(&bytes) {
        Ok(is_hidden) => return is_hidden,
        Err(fault) => fault,
    };
    let text = decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes));
    let is_hidden = mentions_key(&text);
    report.push(warning(&fault.message, is_hidden).at(fault.span).in_file(&side_file));
    is_hidden
}

fn warning(fault: &str, is_hidden: bool) -> Diagnostic {
    if !is_hidden {
        return Diagnostic::new(&rules::OPENAI_YAML, fault).help("write it as a YAML map in UTF-8");
    }
    Diagnostic::new(&rules::OPENAI_YAML, format!("{fault}, so the skill is hidden from the model"))
        .help(format!("write valid YAML, with `{KEY}: true` or `false` indented under `policy:`"))
}

/// Whether the file forbids implicit invocation.
fn read_policy(bytes: &[u8]) -> Result<bool, Fault> {
    if bytes.len() > limits::FRONTMATTER_BYTES {
        let message = limits::message("the bytes in an openai.yaml", limits::FRONTMATTER_BYTES);
        return Err(Fault::new(message, 0..0));
    }
    let text = decode(bytes).ok_or_else(|| Fault::new("the file is not UTF-8 text", 0..0))?;
    let document = yaml::parse(&text, 0).map_err(|error| match error {
        yaml::Error::Syntax { message, offset } => {
            Fault::new(format!("invalid YAML: {message}"), offset..offset)
        }
        yaml::Error::Limit { what, limit } => Fault::new(limits::message(what, limit), 0..0),
    })?;
    let Some(root) = document.root else { return Ok(false) };

    let mut allows = None;
    for policy in values_of(&root, "policy")? {
        for value in values_of(policy, KEY)?.filter(|value| !value.is_null()) {
            let Some(given) = switch::boolean(value) else {
                return Err(Fault::new(format!("`{KEY}` is no boolean"), value.span.clone()));
            };
            if allows.is_some_and(|earlier| earlier != given) {
                let message = format!("`{KEY}` is both true and false");
                return Err(Fault::new(message, value.span.clone()));
            }
            allows = Some(given);
        }
    }
    if allows.is_none()
        && let Some(key) = find_set_key(&root)
    {
        return Err(Fault::new(format!("`{KEY}` is not directly under `policy`"), key));
    }
    Ok(allows == Some(false))
}

/// The values of `key`, in any spelling, in a node that must be a map or empty.
fn values_of<'a>(
    map: &'a Node<'a>,
    key: &'a str,
) -> Result<impl Iterator<Item = &'a Node<'a>>, Fault> {
    if !matches!(map.kind, NodeKind::Map(_)) && !map.is_null() {
        return Err(Fault::new("expected `key: value` lines", map.span.clone()));
    }
    let entries = map.entries().iter();
    Ok(entries.filter(move |(typed, _)| is_key(typed, key)).map(|(_, value)| value))
}

fn is_key(typed: &Node<'_>, key: &str) -> bool {
    typed.text().is_some_and(|typed| is_same_key(typed.trim(), key))
}

/// Where the switch is given a value, at any depth.
fn find_set_key(node: &Node<'_>) -> Option<Range<usize>> {
    node.entries().iter().find_map(|(key, value)| {
        if is_key(key, KEY) && !value.is_null() {
            return Some(key.span.clone());
        }
        find_set_key(value)
    })
}

/// Whether the switch is named anywhere but on a comment line.
fn mentions_key(text: &str) -> bool {
    text.split(['\r', '\n'])
        .filter(|line| !line.trim_start().starts_with('#'))
        .flat_map(|line| line.split(|c: char| !c.is_alphanumeric() && !"-_".contains(c)))
        .any(|word| is_same_key(word, KEY))
}
