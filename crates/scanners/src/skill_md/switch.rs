//! Boolean keys that restrict who may invoke a skill. An invalid or conflicting value is read as
//! the more restrictive one.

use skillmap_abi::{Diagnostic, Report};

use super::rules;
use crate::frontmatter::yaml::Node;

/// One switch, gathered from every key that spells it.
pub(super) struct Switch {
    name: &'static str,
    /// The more restrictive value.
    safer: bool,
    value: Option<bool>,
}

impl Switch {
    pub(super) fn new(name: &'static str, safer: bool) -> Self {
        Self { name, safer, value: None }
    }

    /// `None` until a key has given it a value.
    pub(super) fn value(&self) -> Option<bool> {
        self.value
    }

    /// Takes in one `key: value` that spells this switch.
    pub(super) fn read(&mut self, key: &Node<'_>, value: &Node<'_>, report: &mut Report) {
        if value.is_null() {
            return;
        }
        let Self { name, safer, .. } = *self;
        let Some(given) = boolean(value) else {
            let message = format!("`{name}` is no boolean, and is taken as {safer}");
            let found = Diagnostic::new(&rules::FIELD_TYPE, message).at(value.span.clone());
            report.push(found.help("write `true` or `false`"));
            self.value = Some(safer);
            return;
        };
        if self.value.is_some_and(|earlier| earlier != given) {
            let message = format!("`{name}` is both true and false, and is taken as {safer}");
            let found = Diagnostic::new(&rules::CONFLICTING_SWITCH, message).at(key.span.clone());
            report.push(found.help(format!("keep one `{name}`")));
            self.value = Some(safer);
            return;
        }
        self.value = Some(given);
    }
}

/// A value in any of the words that Claude Code takes for a boolean.
pub(super) fn boolean(value: &Node<'_>) -> Option<bool> {
    match value.text()?.trim().to_ascii_lowercase().as_str() {
        "true" | "yes" | "on" | "1" => Some(true),
        "false" | "no" | "off" | "0" => Some(false),
        _ => None,
    }
}
