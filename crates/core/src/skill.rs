//! A skill once the engine has accepted it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use serde::Serialize;
use serde_json::Value;
use skillmap_abi::{Command, Http, Metadata, path};

use crate::config::Config;
use crate::diagnostic::Place;
use crate::linked::Linked;
use crate::walk::{LocationRank, SourceFile};
use crate::{Json, disk};

/// Where a skill comes from, in rank order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Origin {
    /// A folder given for this run.
    Path,
    /// The project.
    Project,
    /// The user's home folder.
    User,
}

impl Origin {
    /// The word that users see.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Path => "path",
            Self::Project => "project",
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

/// What only a closer scan than the index gives.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Detail {
    pub(crate) content: Option<String>,
    /// Present if the file's folder holds the skill's resources.
    pub(crate) links: Option<Vec<String>>,
    pub(crate) frontmatter: Option<Value>,
    pub(crate) places: Vec<(String, Place)>,
}

/// One skill of an [`Index`](crate::Index).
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
    pub(crate) id: String,
    pub(crate) local_start: usize,
    pub(crate) name: Option<String>,
    pub(crate) metadata: Option<Box<Metadata>>,
    pub(crate) rank: Rank,
    pub(crate) source: Arc<SourceFile>,
    pub(crate) module_path: Option<String>,
    pub(crate) digest: u128,
    pub(crate) linked: Vec<Linked>,
    pub(crate) detail: Option<Box<Detail>>,
}

impl Skill {
    /// `scope:local`, or just the local id at the root.
    pub fn id(&self) -> &str {
        &self.id
    }

    /// The folder that it belongs to, or `""` for the root.
    pub fn scope(&self) -> &str {
        &self.id[..self.local_start.saturating_sub(1)]
    }

    /// The id within the scope.
    pub fn local_id(&self) -> &str {
        &self.id[self.local_start..]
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

    /// The location that holds it, such as `.agents/skills`.
    pub fn location(&self, config: &Config) -> Option<&str> {
        self.source.location(config).map(|location| location.name).filter(|name| !name.is_empty())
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

    /// Its generated module, or else the file that it was found in.
    pub fn path(&self) -> Cow<'_, str> {
        self.module_path.as_deref().map_or_else(|| self.from(), Cow::from)
    }

    /// [`path`](Self::path), made absolute.
    pub fn file_path(&self) -> PathBuf {
        disk::under(&self.source.tree.base, self.module_path.as_ref().unwrap_or(&self.source.path))
    }

    /// The folder at which its relative paths start.
    pub fn base_dir(&self) -> PathBuf {
        let folder =
            if self.kind.is_generated() { self.scope() } else { path::parent(&self.source.path) };
        disk::under(&self.source.tree.base, folder)
    }

    /// Its instructions, if it was scanned for its content.
    pub fn content(&self) -> Option<&str> {
        self.detail.as_ref()?.content.as_deref()
    }

    /// Its header as any YAML parser reads it, if it was scanned for its content and any would.
    pub fn frontmatter(&self) -> Option<&Value> {
        self.detail.as_ref()?.frontmatter.as_ref()
    }

    pub(crate) fn place(&self, field: &str) -> Option<&Place> {
        self.detail.as_ref()?.places.iter().find(|(name, _)| name == field).map(|(_, place)| place)
    }
}
