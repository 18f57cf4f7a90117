//! The walk's rules for one step down. `why` and the host take the same steps.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillmap_abi::path;

use super::Walker;
use super::listing::Listing;
use crate::fs::disk::{FileKind, OpenFolders};
use crate::fs::git::Repository;
use crate::fs::ignores::{GITIGNORE, IgnoreMatch, Ignores, Sources};
use crate::fs::patterns::Pattern;
use crate::model::{RelPath, Tree, paths};

/// The Agent Skills standard's layout: this file makes a folder a skill, and these subfolders hold
/// its material, which may well include a sample of another skill.
pub const SKILL_FILE: &str = "SKILL.md";
pub(super) const MATERIAL_FOLDERS: [&str; 3] = ["assets", "references", "templates"];

/// A folder, with all that the way to it has established. Some fields are set only once
/// [`Walker::enter`] has listed it.
#[derive(Clone, Debug)]
pub(crate) struct Folder {
    /// As the walk reached it, relative to the tree.
    pub(crate) path: RelPath,
    /// Where it really is, if a link led here.
    pub(super) target: Option<Arc<LinkedFolder>>,
    pub(super) ignores: Ignores,
    /// How many bytes of `path` name the nearest folder with a `package.json`.
    pub(super) package: usize,
    /// Whether it is a location, such as `web/skills`, or lies in one.
    pub(super) in_location: bool,
    /// Whether that location is a client's, such as `.claude/skills`.
    pub(super) in_client: bool,
    /// Whether it is a skill or a package inside a location, or lies in one.
    pub(super) in_skill: bool,
    /// Whether it is itself a skill's folder.
    pub(super) is_skill: bool,
    /// Whether only the agent view holds it.
    pub(super) agents_only: bool,
    /// Whether it is or lies in a clone that is no submodule, whose files git would not commit.
    pub(super) in_stray_clone: bool,
    pub(super) has_links: bool,
    /// See [`Tree::is_literal`].
    is_literal: bool,
    /// The folder at or above this one that holds no skills. Scanners may still read files there.
    pub(crate) skipped: Option<Arc<Skipped>>,
}

#[derive(Debug)]
pub(super) struct LinkedFolder {
    /// The path of the link.
    pub(super) link: RelPath,
    pub(super) absolute: PathBuf,
    /// The path by which ignore rules know the target.
    pub(super) for_rules: RelPath,
}

/// A folder that holds no skills because of where it lies.
#[derive(Debug)]
pub(crate) struct Skipped {
    pub(crate) path: String,
    pub(crate) reason: &'static str,
}

/// What keeps the walk from an entry.
pub(crate) enum Barrier<'a> {
    BuiltIn,
    Output,
    Excluded(&'a Pattern),
    Ignored(IgnoreMatch),
}

impl Barrier<'_> {
    pub(super) fn describe(&self, root: &Path) -> String {
        match self {
            Self::BuiltIn => "never scanned".into(),
            Self::Output => "the output folder".into(),
            Self::Excluded(pattern) => format!("excluded by `{pattern}` in skills.toml"),
            Self::Ignored(hit) => format!("ignored by {}", hit.describe(root)),
        }
    }
}

pub(super) const STRAY_CLONE: &str =
    "a repository of its own and no submodule, so other clones lack it";

pub(crate) fn is_never_entered(name: &str) -> bool {
    matches!(name, ".git" | "node_modules")
}

impl Folder {
    pub(super) fn top(tree: &Tree) -> Self {
        Self {
            path: RelPath::default(),
            target: None,
            ignores: Ignores::default(),
            package: 0,
            in_location: !tree.is_project(),
            in_client: tree.is_client_folder(),
            in_skill: false,
            is_skill: false,
            agents_only: false,
            in_stray_clone: false,
            has_links: true,
            is_literal: tree.is_literal,
            skipped: None,
        }
    }

    /// Whether the project view reaches it with no link.
    pub(super) fn is_plain(&self) -> bool {
        self.target.is_none() && !self.agents_only && !self.in_stray_clone
    }

    /// The folder without the rules above it, which hide installed skills wholesale.
    pub(super) fn for_agents_only(&self) -> Self {
        Self { ignores: Ignores::default(), agents_only: true, ..self.clone() }
    }

    pub(crate) fn disk_path(&self, tree: &Tree) -> PathBuf {
        self.linked_path(&self.path).unwrap_or_else(|| paths::under(&tree.base, &self.path))
    }

    /// Where `path`, at or below this folder, really is if a link led here.
    pub(super) fn linked_path(&self, path: &str) -> Option<PathBuf> {
        let target = self.target.as_ref()?;
        Some(paths::under(&target.absolute, path::strip(path, &target.link)?))
    }

    fn path_for_rules(&self, path: &str) -> Option<RelPath> {
        let target = self.target.as_ref()?;
        Some(target.for_rules.child(path::strip(path, &target.link)?))
    }

    /// Makes this folder a link to `absolute`. `real` is that same folder as the walk knows it, if
    /// it does, and lends its ignore rules.
    pub(super) fn redirect(&mut self, absolute: &Path, real: Option<&Self>) {
        let for_rules = real.map_or(&self.path, |real| &real.path).clone();
        self.ignores = real.map(|real| real.ignores.clone()).unwrap_or_default();
        self.target = Some(Arc::new(LinkedFolder {
            link: self.path.clone(),
            absolute: absolute.to_owned(),
            for_rules,
        }));
    }

    /// Why the subfolder `name` holds no skills, if it holds none.
    pub(super) fn reason_to_skip(&self, name: &str) -> Option<&'static str> {
        if self.is_literal {
            return name.starts_with('.').then_some("a dot-folder");
        }
        if self.in_client && name.starts_with('.') {
            return Some("a dot-folder inside a client's folder");
        }
        if self.is_skill && MATERIAL_FOLDERS.contains(&name) {
            return Some("the material of the skill above it");
        }
        None
    }
}

impl Walker<'_> {
    pub(super) fn list(
        &self,
        open_folders: &mut OpenFolders,
        folder: &Path,
    ) -> io::Result<Arc<Listing>> {
        let mut read = || Listing::read(open_folders, folder, self.settings).map(Arc::new);
        match self.options.cache {
            Some(cache) => cache.listing(folder, read),
            None => read(),
        }
    }

    /// Lists `folder` and takes on its repository, its ignore rules and its `package.json`.
    pub(super) fn enter(
        &self,
        open_folders: &mut OpenFolders,
        folder: &mut Folder,
    ) -> io::Result<Arc<Listing>> {
        let absolute = folder.disk_path(&self.tree);
        let listing = self.list(open_folders, &absolute)?;
        self.take_ignore_rules(folder, &absolute, &listing)?;
        if listing.has_package {
            folder.package = folder.path.len();
        }
        folder.has_links = listing.entries.iter().any(|entry| entry.kind == FileKind::Link);
        let mut sources = listing.entries.iter().filter(|entry| entry.may_match).peekable();
        let is_below_location = folder.in_location
            && sources.peek().is_some()
            && self.location_at(&folder.path).is_none();
        folder.in_skill |= is_below_location || (folder.in_location && listing.has_package);
        folder.is_skill = sources.any(|entry| {
            *entry.name == *SKILL_FILE || (is_below_location && *entry.name != *"package.json")
        }) && !self.is_location(folder);
        Ok(listing)
    }

    fn is_location(&self, folder: &Folder) -> bool {
        folder.in_location && self.location_at(&folder.path).is_some()
    }

    fn take_ignore_rules(
        &self,
        folder: &mut Folder,
        absolute: &Path,
        listing: &Listing,
    ) -> io::Result<()> {
        // All that a package has published is meant to be there.
        if self.tree.is_dependency() {
            return Ok(());
        }
        let for_rules = folder.path_for_rules(&folder.path);
        let for_rules = for_rules.as_ref().unwrap_or(&folder.path);
        if listing.has_git {
            folder.in_stray_clone |= self.tree.is_project()
                && listing.has_git_folder
                && folder.ignores.is_stray_repository(for_rules);
            let repository = Arc::new(Repository::at(absolute));
            self.note_repository(&repository);
            folder.ignores.enter_repository(for_rules, repository)?;
        } else if folder.path.is_empty() && self.tree.is_project() {
            folder.ignores = self.ignores_above_root()?;
        }
        // An installer's `*` in or above a location is what made the folder agents-only.
        if !folder.agents_only || (folder.in_location && !self.is_location(folder)) {
            folder.ignores.add(for_rules, listing.gitignore.clone(), listing.dot_ignore.clone());
        }
        Ok(())
    }

    /// The rules of the repository in which the root lies. One that ignores the whole root, as a
    /// dotfiles repository in the home folder does, has nothing to say about the project.
    fn ignores_above_root(&self) -> io::Result<Ignores> {
        let root = &self.tree.base;
        if let Some(cache) = self.options.cache {
            for above in root.ancestors().skip(1) {
                cache.depend_on_rules(&above.join(".git/HEAD"));
                cache.depend_on_rules(&above.join(GITIGNORE));
            }
        }
        let ignores = Ignores::above(root, Sources::default())?;
        if let Some(repository) = ignores.repository() {
            self.note_repository(repository);
        }
        Ok(if ignores.disowns_base() { Ignores::default() } else { ignores })
    }

    /// The subfolder at `path`, before it is entered. `ignores` comes from [`pass`](Self::pass).
    pub(super) fn child(&self, parent: &Folder, path: RelPath, ignores: Option<Ignores>) -> Folder {
        let location = self.location_at(&path);
        Folder {
            in_location: parent.in_location || location.is_some(),
            in_client: location.map_or(parent.in_client, |at| at.name.starts_with('.')),
            is_skill: false,
            target: parent.target.clone(),
            ignores: ignores.unwrap_or_else(|| parent.ignores.clone()),
            skipped: parent.skipped.clone(),
            path,
            ..*parent
        }
    }

    /// Whether the walk may go on to `path`, an entry of the entered folder `parent`. Gives the
    /// ignore rules for the inside of `path` if they differ from the parent's.
    pub(crate) fn pass(
        &self,
        parent: &Folder,
        path: &str,
        is_folder: bool,
    ) -> Result<Option<Ignores>, Barrier<'_>> {
        if is_never_entered(path::file_name(path)) {
            return Err(Barrier::BuiltIn);
        }
        let for_rules = parent.path_for_rules(path);
        if self.tree.is_project() {
            let config = &self.settings.config;
            if path == config.output_dir.as_str() {
                return Err(Barrier::Output);
            }
            let mut names = std::iter::once(path).chain(for_rules.as_deref());
            if let Some(pattern) = names.find_map(|name| config.exclude.hides(name, is_folder)) {
                return Err(Barrier::Excluded(pattern));
            }
        }
        let passed = parent.ignores.pass(for_rules.as_deref().unwrap_or(path), is_folder);
        passed.map_err(Barrier::Ignored)
    }
}
