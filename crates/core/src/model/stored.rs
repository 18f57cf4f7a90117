//! The entries of a manifest, which in a partial checkout do not all come from the scan.

use std::borrow::Cow;

use serde::Serialize;
use serde_json::Value;
use skillmap_abi::path;

use crate::model::Skill;

/// An entry of the stored manifest that is written again as it stands.
#[derive(Debug, Serialize)]
pub(crate) struct StoredEntry(pub(crate) Value);

impl StoredEntry {
    fn text(&self, key: &str) -> Option<&str> {
        self.0[key].as_str()
    }

    pub(crate) fn id(&self) -> &str {
        self.text("id").unwrap_or_default()
    }

    pub(crate) fn path(&self) -> &str {
        self.text("path").unwrap_or_default()
    }

    pub(crate) fn digest(&self) -> Option<&str> {
        self.text("digest")
    }

    /// The file that the skill was found in.
    pub(crate) fn source_file(&self) -> &str {
        self.text("from").unwrap_or(self.path())
    }

    pub(crate) fn is_callable(&self) -> bool {
        self.text("kind") != Some("instructions")
    }

    /// The names that the skill answers to, as far as the manifest tells.
    pub(crate) fn names(&self) -> impl Iterator<Item = &str> {
        let local_id = self.id().rsplit(':').next().unwrap_or_default();
        let aliases = self.0["aliases"].as_array().into_iter().flatten().filter_map(Value::as_str);
        [self.id(), local_id, path::file_name(local_id)].into_iter().chain(aliases)
    }
}

/// One entry of the manifest that is about to be written.
#[derive(Clone, Copy)]
pub(crate) enum ManifestItem<'a> {
    Scanned(&'a Skill),
    Kept(&'a StoredEntry),
}

impl<'a> ManifestItem<'a> {
    pub(crate) fn id(self) -> &'a str {
        match self {
            Self::Scanned(skill) => skill.id(),
            Self::Kept(entry) => entry.id(),
        }
    }

    /// The module that a call imports, if the skill can be called.
    pub(crate) fn module(self) -> Option<Cow<'a, str>> {
        match self {
            Self::Scanned(skill) => skill.kind.is_callable().then(|| skill.path()),
            Self::Kept(entry) => entry.is_callable().then(|| entry.path().into()),
        }
    }
}
