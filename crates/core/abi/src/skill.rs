//! A skill as a scanner reports it.

use std::ops::Range;

use abi_stable::StableAbi;
use abi_stable::std_types::{RNone, ROption, RSome, RString};
use serde::Serialize;
use serde_json::Value;

use crate::{Command, Http, Metadata, Quirk, details};

/// A skill, as data. The host gives it its full id, validates it and writes any module for it.
///
/// A local id holds letters, digits, `_`, `-`, `+`, `#` and inner `.`, with `/` between segments.
/// [`path::slug`](crate::path::slug) makes one from any text.
#[repr(C)]
#[derive(Clone, Debug, StableAbi)]
pub struct Skill {
    /// The scope, if it is not [`Source::scope`](crate::Source::scope).
    pub scope: ROption<RString>,
    /// The id within the scope.
    pub id: RString,
    /// What it does and when to use it.
    pub description: RString,
    /// A display name. Skills in different locations also clash if they have the same name.
    pub name: ROption<RString>,
    /// The full instructions.
    pub content: ROption<RString>,
    /// The open JSON object; empty text stands for `{}`.
    pub details: RString,
}

impl Skill {
    /// A skill that an agent reads.
    pub fn instructions(id: impl Into<String>, description: impl Into<String>) -> Self {
        let (id, description) = (id.into().into(), description.into().into());
        Self { scope: RNone, id, description, name: RNone, content: RNone, details: RString::new() }
    }

    /// A skill whose source file exports `skill` with a `run`.
    pub fn module(id: impl Into<String>, description: impl Into<String>) -> Self {
        Self::instructions(id, description).detail("module", &true)
    }

    /// A skill that sends one request. Its input is `{params, query, body, headers, cookies}`.
    pub fn http(id: impl Into<String>, description: impl Into<String>, call: &Http) -> Self {
        Self::instructions(id, description).detail("http", call)
    }

    /// A skill that runs a program in its scope's folder.
    pub fn command(id: impl Into<String>, description: impl Into<String>, call: &Command) -> Self {
        Self::instructions(id, description).detail("command", call)
    }

    /// Sets the scope: a folder above the source file, or `""` for the root.
    pub fn scope(self, scope: &str) -> Self {
        Self { scope: RSome(scope.into()), ..self }
    }

    /// Sets the display name.
    pub fn name(self, name: impl Into<String>) -> Self {
        Self { name: RSome(name.into().into()), ..self }
    }

    /// Sets the instructions. The host keeps them only under [`Want::Content`](crate::Want).
    pub fn content(self, content: impl Into<String>) -> Self {
        Self { content: RSome(content.into().into()), ..self }
    }

    /// Sets the JSON Schema of the input.
    pub fn input(self, schema: &Value) -> Self {
        self.detail("input", schema)
    }

    /// Says that the input's schema allows more than the skill takes, so that agents are told.
    pub fn input_is_partial(self) -> Self {
        self.detail("partial", &true)
    }

    /// Gives the local id to use if other files give skills with this one's id and rank.
    pub fn id_if_ambiguous(self, id: &str) -> Self {
        self.detail("otherId", id)
    }

    /// Sets the JSON Schema of the result.
    pub fn output(self, schema: &Value) -> Self {
        self.detail("output", schema)
    }

    /// Sets aliases, triggers and the like.
    pub fn metadata(self, metadata: &Metadata) -> Self {
        self.detail("metadata", metadata)
    }

    /// Makes the files in the source file's folder the skill's resources. `links` are the files
    /// that its content refers to, which matter when that folder is the root.
    pub fn owns_folder(self, links: &[String]) -> Self {
        self.detail("links", links)
    }

    /// Says at which byte of the file's text the header ends. The manifest's digest then covers
    /// only the header, so that an edit to the instructions leaves the manifest current.
    pub fn body_starts_at(self, offset: usize) -> Self {
        self.detail("body", &offset)
    }

    /// Names the keys of table options that concern this skill, as in `routes.users`. The host
    /// warns of a bundled scanner's key that no skill names.
    pub fn uses_keys(self, keys: &[String]) -> Self {
        self.detail("keys", keys)
    }

    /// Says what the scanner forgave that a client might not.
    pub fn quirks(self, quirks: &[Quirk]) -> Self {
        self.detail("quirks", quirks)
    }

    /// Says where `input`, `output`, `aliases` or `nextSkills` stand in the source file, so that
    /// the host's own findings about them can point there.
    pub fn spans<'a>(self, spans: impl IntoIterator<Item = (&'a str, Range<usize>)>) -> Self {
        let spans = spans.into_iter().map(|(field, span)| (field, [span.start, span.end]));
        self.detail("spans", &spans.collect::<Vec<_>>())
    }

    /// Adds a key to the open JSON object. Each key may be set once.
    pub fn detail(mut self, key: &str, value: &(impl Serialize + ?Sized)) -> Self {
        details::insert(&mut self.details, key, value);
        self
    }
}
