//! The trees that are walked, and the source files found in them.

use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;

use skillmap_abi::{Location, path};

use crate::model::{Origin, RelPath, paths};

/// The project's tree, or a folder of skills outside it.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct Tree {
    /// Absolute, with links resolved.
    pub(crate) base: PathBuf,
    pub(crate) origin: Origin,
    /// 0 for the project's tree, then the order in which folders were given.
    pub(crate) order: usize,
    /// The base as users see it.
    label: String,
    /// The scope of all its skills if it is a dependency, such as `node_modules/@trpc/server`.
    pub(crate) scope: Option<String>,
    /// Whether a skill is known by its whole path from the base, as in Logician. Folders called
    /// `skills` or `references` then mean nothing, and only ids clash.
    pub(crate) is_literal: bool,
}

impl Tree {
    pub(crate) fn project(base: PathBuf) -> Self {
        Self { order: 0, ..Self::outer(String::new(), base, Origin::Project, 0) }
    }

    pub(crate) fn outer(label: String, base: PathBuf, origin: Origin, position: usize) -> Self {
        Self { base, origin, order: position + 1, label, scope: None, is_literal: false }
    }

    /// The scope comes from the name alone, so that no installer's layout changes an id.
    pub(crate) fn dependency(name: &str, label: String, base: PathBuf, position: usize) -> Self {
        let scope = Some(path::child("node_modules", name));
        Self { scope, ..Self::outer(label, base, Origin::Dependency, position) }
    }

    pub(crate) fn is_dependency(&self) -> bool {
        self.scope.is_some()
    }

    pub(crate) fn is_project(&self) -> bool {
        self.order == 0
    }

    /// Whether the whole tree is a client's folder, such as `~/.claude/skills`.
    pub(crate) fn is_client_folder(&self) -> bool {
        let location = Location::at(&self.label, &[]);
        self.origin == Origin::User || location.is_some_and(|at| at.name.starts_with('.'))
    }

    pub(crate) fn label<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if self.label.is_empty() { path.into() } else { path::child(&self.label, path).into() }
    }

    /// The path that globs see. An outer tree is a location, whatever it is called.
    pub(crate) fn glob_path<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if self.is_project() { path.into() } else { path::child("skills", path).into() }
    }
}

/// A file that some scanner wants.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(crate) struct SourceFile {
    pub(crate) tree: Arc<Tree>,
    /// As the walk reached it, relative to the tree.
    pub(crate) path: RelPath,
    /// The real file, if a link led here.
    pub(crate) target: Option<PathBuf>,
    /// How many bytes of `path` name the nearest folder with a `package.json`.
    pub(crate) package: usize,
    /// Whether it depends on what is installed, and so stays out of the manifest.
    pub(crate) agents_only: bool,
    pub(crate) siblings: Siblings,
}

/// What the walk saw beside a source file, which spares later stages a second listing.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Siblings {
    /// False if the file is alone in its folder.
    pub(crate) has_anything: bool,
    /// The names of the folders there, and of links that might lead to one, sorted.
    pub(crate) subfolders: Box<[Box<str>]>,
}

/// A link that the walk followed to a place inside the project.
pub(crate) struct FollowedLink {
    pub(crate) link: RelPath,
    pub(crate) target: RelPath,
}

/// Where a location stands among the others of its scope. Lower is better.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum LocationRank {
    /// By its position in `locations`. A `--dir` or user folder itself has position 0.
    Listed(usize),
    /// Another client's folder, such as `.cursor/skills`, by name.
    DotFolder(Box<str>),
    /// A folder called `skills`.
    Plain,
    /// The file lies in no location.
    None,
}

impl SourceFile {
    pub(crate) fn real_path(&self) -> PathBuf {
        self.target.clone().unwrap_or_else(|| paths::under(&self.tree.base, &self.path))
    }

    /// The real file relative to the tree, if it lies there.
    pub(crate) fn real_in_tree(&self) -> Option<Cow<'_, str>> {
        match &self.target {
            Some(target) => paths::relative(&self.tree.base, target).map(Cow::from),
            None => Some(self.path.as_str().into()),
        }
    }

    pub(crate) fn label(&self) -> Cow<'_, str> {
        self.tree.label(&self.path)
    }

    /// The nearest folder with a `package.json`, or else the tree's own.
    pub(crate) fn package_folder(&self) -> &str {
        &self.path[..self.package]
    }

    pub(crate) fn is_in_project_view(&self) -> bool {
        self.tree.is_project() && !self.agents_only
    }

    pub(crate) fn location(&self, locations: &[String]) -> Option<Location<'_>> {
        if self.tree.is_dependency() {
            return location_in_package(&self.path);
        }
        let inside = path::parent(&self.path);
        if self.tree.is_literal {
            return Some(Location { scope: "", name: "", inside });
        }
        let is_in_outer = !self.tree.is_project() && !inside.is_empty();
        Location::of(&self.path, locations).or(is_in_outer.then_some(Location {
            scope: "",
            name: "",
            inside,
        }))
    }
}

/// The location of a dependency's file. Outside any `skills` folder, a skill is known by its own
/// folder alone, and at the package's root by its `name`.
pub(crate) fn location_in_package(file: &str) -> Option<Location<'_>> {
    let (above, inside) = path::split(path::parent(file));
    if inside.is_empty() {
        return None;
    }
    Location::of(file, &[]).or(Some(Location { scope: above, name: "", inside }))
}

impl LocationRank {
    pub(crate) fn of(location: Option<Location<'_>>, locations: &[String]) -> Self {
        let Some(Location { name, .. }) = location else { return Self::None };
        match locations.iter().position(|listed| listed == name) {
            Some(position) => Self::Listed(position + 1),
            None if name.is_empty() => Self::Listed(0),
            None if name.starts_with('.') => Self::DotFolder(name.into()),
            None => Self::Plain,
        }
    }
}
