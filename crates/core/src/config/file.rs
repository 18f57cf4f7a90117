//! `skills.toml` as it is written. The comments here become the JSON Schema's descriptions.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Map, Value};

/// Settings for skillmap. Every key is optional.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(title = "skills.toml")]
pub(crate) struct File {
    /// Paths that no scanner sees, in .gitignore syntax.
    pub(crate) exclude: Vec<String>,
    /// Folders that hold skills, highest rank first. Each counts at any depth.
    pub(crate) locations: Vec<String>,
    pub(crate) output: Output,
    pub(crate) run: Run,
    pub(crate) sync: Sync,
    pub(crate) dependencies: Dependencies,
    pub(crate) lint: super::Levels,
    /// A table for each scanner to change, and for each plugin.
    pub(crate) scanners: BTreeMap<String, ScannerTable>,
}

/// Where `generate` writes.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Output {
    /// A folder inside the root. The default is `.mandu/skills`.
    pub(crate) dir: Option<String>,
}

/// How skills are run.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Run {
    /// A program that runs a TypeScript file, and its arguments. The default is Bun, Node or tsx.
    pub(crate) command: Option<Vec<String>>,
    /// A module whose default export returns the services of `ctx`, relative to the root.
    pub(crate) context: Option<String>,
    /// The seconds that a call may take.
    pub(crate) timeout: Option<f64>,
    /// Where `http` skills send their requests, unless `--base-url` or `[[run.http]]` says.
    pub(crate) base_url: Option<String>,
    /// Settings for `http` skills. The first table that matches a skill applies.
    pub(crate) http: Vec<Http>,
}

/// Where some `http` skills send their requests. `${NAME}` stands for an environment variable.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Http {
    /// A glob over full or local ids, or a list of them. The default is every skill.
    pub(crate) skills: Option<OneOrMany>,
    /// Such as `http://localhost:3333`.
    pub(crate) base_url: Option<String>,
    /// Sent with each request, as in `{ Authorization = "Bearer ${API_TOKEN}" }`.
    pub(crate) headers: BTreeMap<String, String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a glob, or a list of globs")]
pub(crate) enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

/// How `sync` puts skills into the clients' folders.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Sync {
    /// Folders inside the root. The default is `.agents/skills` and `.claude/skills`.
    pub(crate) targets: Option<Vec<String>>,
    pub(crate) mode: SyncMode,
    /// Globs over full or local ids. The default is every hand-written skill.
    pub(crate) include: Vec<String>,
    /// Globs over full or local ids to leave out.
    pub(crate) exclude: Vec<String>,
    /// Whether the entries are for committing. If so, `check` fails when they are stale.
    pub(crate) commit: bool,
}

/// What an entry is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SyncMode {
    /// A link, wherever every client would load one.
    #[default]
    Link,
    /// Always a copy, for clients that ignore links.
    Copy,
}

/// The skills that installed packages ship.
#[derive(Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub(crate) struct Dependencies {
    /// Package names or globs, such as `@tanstack/*`. No other package's skills load.
    pub(crate) include: Vec<String>,
}

/// One scanner. Other keys must be options that it declares.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default)]
pub(crate) struct ScannerTable {
    /// Set to false to turn the scanner off.
    pub(crate) enabled: Option<bool>,
    /// The higher priority wins a clash.
    pub(crate) priority: Option<i32>,
    /// Globs that replace the scanner's own.
    pub(crate) include: Option<Vec<String>>,
    /// Paths that this scanner does not see, in .gitignore syntax.
    pub(crate) exclude: Vec<String>,
    /// Globs over full or local ids to leave out.
    pub(crate) exclude_ids: Vec<String>,
    /// A plugin's library, relative to the root. The platform's prefix and suffix are filled in.
    pub(crate) library: Option<String>,
    #[serde(flatten)]
    pub(crate) options: Map<String, Value>,
}

impl ScannerTable {
    pub(crate) const KEYS: [&str; 6] =
        ["enabled", "priority", "include", "exclude", "exclude_ids", "library"];
}
