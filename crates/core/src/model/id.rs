//! The id of a skill.

use std::fmt;
use std::ops::Deref;

use skillmap_abi::path;

/// `scope:local`, such as `apps/web:deploy`, or just the local id for a skill of the root.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkillId {
    text: String,
    local_start: usize,
}

impl SkillId {
    /// `None` unless `local` is a valid local id.
    pub(crate) fn new(scope: &str, local: &str) -> Option<Self> {
        if !path::is_local_id(local) {
            return None;
        }
        let text = path::qualify(scope, local);
        Some(Self { local_start: text.len() - local.len(), text })
    }

    /// Any text that a caller has chosen as an id.
    pub(crate) fn verbatim(text: String) -> Self {
        Self { local_start: text.rfind(':').map_or(0, |colon| colon + 1), text }
    }

    /// The whole id.
    pub fn as_str(&self) -> &str {
        &self.text
    }

    /// The folder that the skill belongs to, or `""` for the root.
    pub fn scope(&self) -> &str {
        &self.text[..self.local_start.saturating_sub(1)]
    }

    /// The id within the scope.
    pub fn local(&self) -> &str {
        &self.text[self.local_start..]
    }
}

impl Deref for SkillId {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl fmt::Display for SkillId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.text.fmt(f)
    }
}

impl serde::Serialize for SkillId {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}
