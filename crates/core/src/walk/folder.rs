//! The walk's rules for one step down. `why` and the host take the same steps.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use skillmap_abi::path;

use super::{Listing, Tree, Walker};
use crate::disk::{self, Anchor};
use crate::ignore::{Hit, Rule, Stack};

/// A folder, with all that the way to it has established.
#[derive(Clone, Debug)]
pub(crate) struct Folder {
    /// As the walk reached it, relative to the tree.
    pub(crate) path: String,
    /// Where it really is, if a link led here.
    pub(super) target: Option<Arc<Target>>,
    pub(super) ignores: Stack,
    /// How many bytes of `path` name the nearest folder with a `package.json`.
    pub(super) package: usize,
    /// Whether it is a location or lies in one.
    pub(super) in_location: bool,
    /// Whether, inside a location, it is or lies in a skill or a package, once it has been entered.
    pub(super) in_skill: bool,
    pub(super) agents_only: bool,
    /// Whether any entry is a link, once it has been entered.
    pub(super) has_links: bool,
}

#[derive(Debug)]
pub(super) struct Target {
    /// The path of the link.
    pub(super) link: String,
    pub(super) absolute: PathBuf,
    /// The path by which ignore rules know the target.
    pub(super) for_rules: String,
}

/// What keeps the walk from an entry.
pub(crate) enum Barrier<'a> {
    BuiltIn,
    Output,
    Excluded(&'a Rule),
    Ignored(Hit<'a>),
}

impl fmt::Display for Barrier<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn => write!(f, "never scanned"),
            Self::Output => write!(f, "the output folder"),
            Self::Excluded(rule) => write!(f, "excluded by `{rule}` in skills.toml"),
            Self::Ignored(hit) => write!(f, "ignored by {hit}"),
        }
    }
}

pub(crate) fn is_never_entered(name: &str) -> bool {
    matches!(name, ".git" | "node_modules")
}

impl Folder {
    pub(super) fn top(tree: &Tree) -> Self {
        Self {
            path: String::new(),
            target: None,
            ignores: Stack::default(),
            package: 0,
            in_location: !tree.is_project(),
            in_skill: false,
            agents_only: false,
            has_links: true,
        }
    }

    /// Whether the project view reaches it with no link.
    pub(super) fn is_plain(&self) -> bool {
        self.target.is_none() && !self.agents_only
    }

    /// The folder without the rules above it, which hide installed skills wholesale.
    pub(super) fn for_agents_only(&self) -> Self {
        Self { ignores: Stack::default(), agents_only: true, ..self.clone() }
    }

    pub(crate) fn disk_path(&self, tree: &Tree) -> PathBuf {
        self.linked_path(&self.path).unwrap_or_else(|| disk::under(&tree.base, &self.path))
    }

    /// Where `path`, at or below this folder, really is if a link led here.
    pub(super) fn linked_path(&self, path: &str) -> Option<PathBuf> {
        let target = self.target.as_ref()?;
        Some(disk::under(&target.absolute, path::strip(path, &target.link)?))
    }

    fn path_for_rules(&self, path: &str) -> Option<String> {
        let target = self.target.as_ref()?;
        Some(path::child(&target.for_rules, path::strip(path, &target.link)?))
    }
}

impl Walker<'_> {
    pub(super) fn list(&self, anchor: &mut Anchor, folder: &Path) -> io::Result<Arc<Listing>> {
        let mut read = || Listing::read(anchor, folder, self.project).map(Arc::new);
        match self.memory {
            Some(memory) => memory.listing(folder, read),
            None => read(),
        }
    }

    /// Lists `folder` and takes on its ignore rules and its `package.json`.
    pub(super) fn enter(
        &self,
        anchor: &mut Anchor,
        folder: &mut Folder,
    ) -> io::Result<Arc<Listing>> {
        let listing = self.list(anchor, &folder.disk_path(&self.tree))?;
        // An installer's `*` in or above a location is what made it agents-only.
        let holds_the_blanket =
            folder.agents_only && (!folder.in_location || self.location_at(&folder.path).is_some());
        if let Some(rules) = listing.rules.as_ref().filter(|_| !holds_the_blanket) {
            let for_rules = folder.path_for_rules(&folder.path);
            folder.ignores.push(for_rules.as_ref().unwrap_or(&folder.path), rules.clone());
        }
        folder.has_links = listing.entries.iter().any(|entry| entry.kind == disk::FileKind::Link);
        folder.in_skill |= folder.in_location
            && (listing.has_package
                || listing.entries.iter().any(|entry| entry.may_match)
                    && self.location_at(&folder.path).is_none());
        if listing.has_package {
            folder.package = folder.path.len();
        }
        Ok(listing)
    }

    pub(super) fn child(&self, parent: &Folder, path: String) -> Folder {
        Folder {
            in_location: parent.in_location || self.location_at(&path).is_some(),
            path,
            target: parent.target.clone(),
            ignores: parent.ignores.clone(),
            ..*parent
        }
    }

    /// What keeps the walk from `path`, an entry of the entered folder `parent`.
    pub(crate) fn barrier<'b>(
        &'b self,
        parent: &'b Folder,
        path: &str,
        is_folder: bool,
    ) -> Option<Barrier<'b>> {
        if is_never_entered(path::file_name(path)) {
            return Some(Barrier::BuiltIn);
        }
        let for_rules = parent.path_for_rules(path);
        if self.tree.is_project() {
            let config = &self.project.config;
            if path == config.output_dir {
                return Some(Barrier::Output);
            }
            let mut names = std::iter::once(path).chain(for_rules.as_deref());
            if let Some(rule) = names.find_map(|name| config.exclude.hides(name, is_folder)) {
                return Some(Barrier::Excluded(rule));
            }
        }
        parent.ignores.hides(for_rules.as_deref().unwrap_or(path), is_folder).map(Barrier::Ignored)
    }
}
