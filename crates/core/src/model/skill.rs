//! A skill once the engine has accepted it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::ops::Deref;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use serde::Serialize;
use serde_json::Value;
use skillmap_abi::{Command, Http, Metadata, Quirk, path};

use crate::model::{BodyWords, Json, LocationRank, Region, RelPath, SkillId, SourceFile, paths};

/// Where a skill comes from, in rank order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// A folder given for this run.
    Path,
    /// The project.
    Project,
    /// An installed package that `[dependencies]` includes.
    Dependency,
    /// The user's home folder.
    User,
}

impl Origin {
    /// The word that users see.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Project => "project",
            Self::Dependency => "dependency",
            Self::User => "user",
        }
    }
}

/// What an agent does with a skill.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Reads it.
    Instructions,
    /// Calls its TypeScript file.
    Module,
    /// Has it send a request.
    Http(Box<Http>),
    /// Has it run a program.
    Command(Box<Command>),
}

impl Kind {
    /// The word that users see.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Instructions => "instructions",
            Self::Module => "module",
            Self::Http(_) => "http",
            Self::Command(_) => "command",
        }
    }

    /// Whether its module is written by `generate`.
    pub fn is_generated(&self) -> bool {
        matches!(self, Self::Http(_) | Self::Command(_))
    }

    /// Whether it can be run.
    pub fn is_callable(&self) -> bool {
        *self != Self::Instructions
    }
}

/// What decides a clash. Lower wins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Rank {
    pub(crate) origin: Origin,
    pub(crate) priority: Reverse<i32>,
    pub(crate) tree: usize,
    pub(crate) location: LocationRank,
}

/// A scope besides its own in which a link shows a skill.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct LinkedName {
    pub(crate) scope: String,
    /// The slash name that the skill would have there.
    pub(crate) name: String,
}

/// What few skills have, or a scanner gives only when it is asked for content or for lints.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Detail {
    pub(crate) content: Option<String>,
    /// Present if the file's folder holds the skill's resources.
    pub(crate) links: Option<Vec<String>>,
    pub(crate) frontmatter: Option<Value>,
    /// The frontmatter as the scanner understood it, if clients would read it otherwise.
    pub(crate) repaired: Option<Value>,
    pub(crate) quirks: Vec<Quirk>,
    /// The keys of its scanner's table options that concern it, as in `routes.users`.
    pub(crate) used_keys: Vec<String>,
    /// Where fields such as `aliases` stand in the file.
    pub(crate) regions: Vec<(String, Region)>,
    /// Whether the schema of its input allows more than the skill takes.
    pub(crate) is_input_partial: bool,
    /// The id and the module that it takes if other files give its own id too.
    pub(crate) if_ambiguous: Option<(SkillId, Option<RelPath>)>,
}

/// The part of a file above its instructions, such as frontmatter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct FileHeader {
    /// In bytes of the file's text.
    pub(crate) end: usize,
    pub(crate) digest: u128,
}

impl FileHeader {
    pub(crate) fn of(text: &[u8], end: usize) -> Option<Self> {
        // Whether a line end follows the header's last line is a matter of the body.
        Some(Self { end, digest: super::text::digest(text.get(..end)?.trim_ascii_end()) })
    }
}

/// One skill of an [`Index`](super::Index).
#[derive(Clone, Debug, PartialEq)]
pub struct Skill {
    /// What it does and when to use it.
    pub description: String,
    /// What an agent does with it.
    pub kind: Kind,
    /// The scanner that found it.
    pub scanner: Arc<str>,
    /// The JSON Schema of its input.
    pub input: Option<Json>,
    /// The JSON Schema of its result.
    pub output: Option<Json>,
    pub(crate) id: SkillId,
    /// The `name` that it declares.
    pub(crate) name: Option<String>,
    pub(crate) metadata: Option<Box<Metadata>>,
    pub(crate) rank: Rank,
    pub(crate) source: Arc<SourceFile>,
    /// Where `generate` writes its module, if it is a generated skill.
    pub(crate) module_path: Option<RelPath>,
    /// A hash of its source file. A generated skill has none, as its module stands for it. Nor has a
    /// skill of whose file only the start was read.
    pub(crate) source_digest: Option<u128>,
    pub(crate) header: Option<FileHeader>,
    /// Present if the request asked for words.
    pub(crate) body_words: Option<Arc<BodyWords>>,
    pub(crate) linked: Vec<LinkedName>,
    pub(crate) detail: Option<Box<Detail>>,
}

impl Skill {
    /// `scope:local`, or just the local id at the root.
    pub fn id(&self) -> &SkillId {
        &self.id
    }

    /// The folder that it belongs to, or `""` for the root.
    pub fn scope(&self) -> &str {
        self.id.scope()
    }

    /// The id within the scope.
    pub fn local_id(&self) -> &str {
        self.id.local()
    }

    /// The last segment of the id.
    pub fn slash_name(&self) -> &str {
        path::file_name(self.local_id())
    }

    /// The name that it declares, or else its folder's, or else its slash name.
    pub fn display_name(&self) -> &str {
        let folder = path::file_name(path::parent(&self.source.path));
        let named_by_folder =
            || self.kind == Kind::Instructions && path::slug(folder) == self.slash_name();
        self.name
            .as_deref()
            .unwrap_or_else(|| if named_by_folder() { folder } else { self.slash_name() })
    }

    /// The `name` in its file, if there is one.
    pub fn declared_name(&self) -> Option<&str> {
        self.name.as_deref()
    }

    /// What its scanner forgave that a client might not.
    pub fn quirks(&self) -> &[Quirk] {
        self.detail.as_ref().map_or(&[], |detail| &detail.quirks)
    }

    /// Whether the schema of its input allows more than the skill takes.
    pub fn is_input_partial(&self) -> bool {
        self.detail.as_ref().is_some_and(|detail| detail.is_input_partial)
    }

    /// This skill under the id that its scanner gave for when its own is ambiguous.
    pub(crate) fn under_other_id(&self) -> Option<Self> {
        let (id, module_path) = self.detail.as_ref()?.if_ambiguous.clone()?;
        Some(Self { id, module_path, ..self.clone() })
    }

    /// The file that it was found in: absolute, with links resolved.
    pub fn real_file(&self) -> PathBuf {
        self.source.real_path()
    }

    /// Whether the file that it was found in is itself a link.
    pub fn is_linked_file(&self) -> bool {
        self.source.target.is_some() && self.file_path().is_symlink()
    }

    /// The location that holds it, such as `.agents/skills`, given the configured locations.
    pub fn location(&self, locations: &[String]) -> Option<&str> {
        self.source
            .location(locations)
            .map(|location| location.name)
            .filter(|name| !name.is_empty())
    }

    /// Where it comes from.
    pub fn origin(&self) -> Origin {
        self.rank.origin
    }

    /// Whether the manifest has it, if nothing shadows it there.
    pub fn is_in_project_view(&self) -> bool {
        self.source.is_in_project_view()
    }

    /// Logician's fields.
    pub fn metadata(&self) -> &Metadata {
        static NONE: LazyLock<Metadata> = LazyLock::new(Metadata::default);
        self.metadata.as_deref().unwrap_or(&NONE)
    }

    /// What its `when_to_use` says, as text or as a list.
    pub fn when_to_use(&self) -> Option<String> {
        let extra = &self.metadata().extra;
        let said = ["when_to_use", "when-to-use", "whenToUse"]
            .into_iter()
            .find_map(|key| extra.get(key))?;
        let items = said.as_array().map_or(std::slice::from_ref(said), Vec::as_slice);
        let text = items.iter().filter_map(Value::as_str).collect::<Vec<_>>().join("; ");
        Some(text).filter(|text| !text.trim().is_empty())
    }

    /// The description and then `when_to_use`, which is what an agent chooses by.
    pub fn summary(&self) -> String {
        let Some(when) = self.when_to_use() else { return self.description.clone() };
        let stop = if self.description.ends_with(char::is_alphanumeric) { "." } else { "" };
        format!("{}{stop} {when}", self.description)
    }

    /// How far it is from a working folder. The scopes around that come first, then others by the
    /// steps to reach them, and dependencies last.
    pub(crate) fn distance_from(&self, working_folder: &str) -> (bool, usize, bool) {
        if self.origin() == Origin::Dependency {
            return (true, usize::MAX, false);
        }
        let steps = path::ancestors(working_folder).enumerate().find_map(|(up, above)| {
            let down = path::ancestors(path::strip(self.scope(), above)?).count() - 1;
            Some((down > 0, up + down))
        });
        let (is_aside, steps) = steps.unwrap_or_default();
        (is_aside, steps, self.origin() == Origin::User)
    }

    /// Whether a model may see and choose it.
    pub fn is_model_invocable(&self) -> bool {
        !self.metadata().disable_model_invocation
    }

    /// Whether people are offered it as a command.
    pub fn is_user_invocable(&self) -> bool {
        self.metadata().extra.get("user-invocable") != Some(&Value::Bool(false))
    }

    /// The file that it was found in: relative to the root, or absolute outside it.
    pub fn from(&self) -> Cow<'_, str> {
        self.source.label()
    }

    /// For a skill from a folder outside the project's tree: the position of that folder among those
    /// given, and the file's path inside it.
    pub fn place_in_dirs(&self) -> Option<(usize, &str)> {
        Some((self.source.tree.order.checked_sub(1)?, &self.source.path))
    }

    /// Its generated module, or else the file that it was found in.
    pub fn path(&self) -> Cow<'_, str> {
        self.module_path.as_deref().map_or_else(|| self.from(), Cow::from)
    }

    /// [`path`](Self::path), made absolute.
    pub fn file_path(&self) -> PathBuf {
        paths::under(&self.source.tree.base, self.module_path.as_ref().unwrap_or(&self.source.path))
    }

    /// The folder at which its relative paths start.
    pub fn base_dir(&self) -> PathBuf {
        let folder =
            if self.kind.is_generated() { self.scope() } else { path::parent(&self.source.path) };
        paths::under(&self.source.tree.base, folder)
    }

    /// The paths of the files that its instructions link to, if it has a folder of resources.
    pub(crate) fn links(&self) -> Option<&[String]> {
        self.detail.as_ref()?.links.as_deref()
    }

    pub(crate) fn region_of(&self, field: &str) -> Option<&Region> {
        let regions = &self.detail.as_ref()?.regions;
        regions.iter().find(|(name, _)| name == field).map(|(_, region)| region)
    }
}

/// A skill together with its instructions. An [`Index`](super::Index) does without them, so only
/// this type can be rendered in full.
#[derive(Clone, Debug)]
pub struct FullSkill(Arc<Skill>);

impl FullSkill {
    /// `skill` must come from a scan that asked for content.
    pub(crate) fn new(skill: Arc<Skill>) -> Self {
        Self(skill)
    }

    /// Its instructions. A callable skill may have none.
    pub fn content(&self) -> &str {
        self.detail.as_ref().and_then(|detail| detail.content.as_deref()).unwrap_or_default()
    }

    /// Its frontmatter, if every YAML parser would read it alike.
    pub fn frontmatter(&self) -> Option<&Value> {
        self.detail.as_ref()?.frontmatter.as_ref()
    }

    /// Its frontmatter as the scanner understood it, whatever that took.
    pub fn repaired_frontmatter(&self) -> Option<&Value> {
        self.detail.as_ref()?.repaired.as_ref().or(self.frontmatter())
    }
}

impl Deref for FullSkill {
    type Target = Skill;

    fn deref(&self) -> &Skill {
        &self.0
    }
}

impl AsRef<Self> for Skill {
    fn as_ref(&self) -> &Self {
        self
    }
}

impl AsRef<Skill> for FullSkill {
    fn as_ref(&self) -> &Skill {
        &self.0
    }
}

#[cfg(test)]
impl Skill {
    pub(crate) fn example(id: &str, description: &str) -> Self {
        let (name, description) = (id.to_owned(), description.to_owned());
        let plain =
            super::PlainSkill { file_path: name.clone(), name, description, ..Default::default() };
        Self::clone(&plain.into_skill())
    }
}
