//! The files that go with a skill. Whatever is not listed here cannot be read.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use rustc_hash::FxHashSet;
use skillmap_abi::path;

use super::ProjectFiles;
use crate::fs::disk::FileKind;
use crate::fs::ignores::Sources;
use crate::fs::patterns::Patterns;
use crate::fs::servable::{Policy, Servable};
use crate::fs::{FindGlobalIgnore, Withheld, disk};
use crate::model::{FullSkill, Skill, paths};

/// All that a skill at the root has, besides the files that it links to.
const ROOT_SKILL_FOLDERS: [&str; 3] = ["scripts", "references", "assets"];

/// The files inside a skill's folder, less credentials, litter and whatever is ignored.
pub struct Resources {
    folder: Servable,
    own_name: String,
    own_file: PathBuf,
    /// The rest of the project, to which the skill's links may lead if it lies there.
    project: Option<Surroundings>,
    /// For a skill at the root, the only paths that it may reach.
    only: Option<Vec<String>>,
    /// The folders of other skills that are for people only.
    hidden: FxHashSet<PathBuf>,
}

/// Few skills link out of their folders, so the project's rules are read on first use.
struct Surroundings {
    root: PathBuf,
    exclude: Patterns,
    global: Option<FindGlobalIgnore>,
    files: OnceLock<Servable>,
}

/// An entry of a skill's folder or of one below it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Child {
    /// Relative to the skill's folder.
    pub path: String,
    /// False for a file.
    pub is_folder: bool,
}

/// Where a resource really is.
#[derive(Clone)]
struct Resolved<'a> {
    tree: &'a Servable,
    /// Relative to the base of `tree`, with no link on the way.
    path: String,
    is_folder: bool,
}

impl Resolved<'_> {
    fn absolute(&self) -> PathBuf {
        paths::under(&self.tree.base, &self.path)
    }
}

impl Resources {
    /// `None` unless `skill` has a folder of its own. `project` is `None` for loose folders.
    pub fn of(skill: &FullSkill, project: Option<ProjectFiles<'_>>) -> Option<Self> {
        Self::of_linted(skill, project)
    }

    /// The same for a skill from a lint scan, which says whether it has a folder.
    pub(crate) fn of_linted(skill: &Skill, project: Option<ProjectFiles<'_>>) -> Option<Self> {
        let links = skill.links()?;
        let source = &skill.source;
        let folder = dunce::canonicalize(skill.base_dir()).ok()?;
        let global = project.and_then(|project| project.global_ignore);
        let root = project.map(|project| project.root);
        let is_installed = source.tree.is_dependency();
        // A dependency's links may not lead to the project's files.
        let holder = project.filter(|project| !is_installed && folder.starts_with(project.root));
        let exclude = match holder {
            Some(project) if source.tree.is_project() => project.exclude.clone(),
            _ => Patterns::default(),
        };
        let tree = holder.map_or(source.tree.base.as_path(), |project| project.root);
        let is_package = source.tree.is_project() || is_installed;
        let is_at_root = root == Some(&folder) || (is_package && *tree == folder);
        let own_name = path::file_name(&source.path);
        let policy =
            Policy { root, exclude: &exclude, sources: Sources { tree: Some(tree), global } };
        let folder = if is_installed {
            Servable::installed(folder, root)
        } else {
            Servable::new(folder, Some(own_name), policy)
        };
        Some(Self {
            folder,
            own_name: own_name.to_owned(),
            own_file: source.real_path(),
            project: holder.map(|project| Surroundings {
                root: project.root.to_owned(),
                exclude,
                global,
                files: OnceLock::new(),
            }),
            only: is_at_root.then(|| links.iter().filter_map(|to| path::join("", to)).collect()),
            hidden: FxHashSet::default(),
        })
    }

    /// Holds back whatever lies in the folders of `skills`, unless this skill lies there too.
    pub fn withholding<'a>(mut self, skills: impl IntoIterator<Item = &'a Path>) -> Self {
        let others = skills.into_iter().filter(|folder| !self.folder.base.starts_with(folder));
        self.hidden = others.map(Path::to_owned).collect();
        self
    }

    /// Up to `limit` files besides the skill's own, the shallowest first, and whether there are
    /// more.
    pub fn files(&self, limit: usize) -> (Vec<String>, bool) {
        let mut files = Vec::new();
        let mut queue = VecDeque::from([(String::new(), self.top())]);
        // Links between folders could otherwise multiply the listing without end.
        let mut linked_folders = FxHashSet::default();
        while let Some((folder, resolved)) = queue.pop_front() {
            for (path, child) in self.entries(&folder, &resolved) {
                if child.is_folder {
                    let is_real = std::ptr::eq(child.tree, &self.folder) && child.path == path;
                    if is_real || linked_folders.insert(child.absolute()) {
                        queue.push_back((path, child));
                    }
                } else if path != self.own_name {
                    if files.len() == limit {
                        return (files, true);
                    }
                    files.push(path);
                }
            }
        }
        (files, false)
    }

    /// The entries of a folder, sorted. `""` is the skill's own.
    pub fn children(&self, folder: &str) -> Option<Vec<Child>> {
        let resolved = self.resolve(folder).ok().filter(|resolved| resolved.is_folder)?;
        let entries = self.entries(folder, &resolved);
        Some(entries.map(|(path, child)| Child { path, is_folder: child.is_folder }).collect())
    }

    /// The bytes of a file, by its path relative to the skill's folder.
    pub fn read(&self, file: &str) -> Result<Vec<u8>, Withheld> {
        if file == self.own_name {
            return Ok(disk::read(&self.own_file)?);
        }
        Ok(disk::read(&self.resolve(file)?.absolute())?)
    }

    /// Says why a file or folder is not served, if it is not.
    pub fn check(&self, path: &str) -> Result<(), Withheld> {
        self.resolve(path).map(drop)
    }

    fn top(&self) -> Resolved<'_> {
        Resolved { tree: &self.folder, path: String::new(), is_folder: true }
    }

    /// The entries of `folder` that are served. Each is checked only when it is asked for.
    fn entries<'a>(
        &'a self,
        folder: &str,
        resolved: &Resolved<'a>,
    ) -> impl Iterator<Item = (String, Resolved<'a>)> {
        let listed = resolved.tree.folder(&resolved.path).ok();
        let paths: Vec<_> = (listed.iter().flat_map(|listed| listed.entries.keys()))
            .map(|name| path::child(folder, name))
            .collect();
        paths.into_iter().filter_map(move |path| {
            let child = self.step(resolved, &path).ok()?;
            Some((path, child))
        })
    }

    fn resolve(&self, path: &str) -> Result<Resolved<'_>, Withheld> {
        let mut resolved = self.top();
        if path.is_empty() {
            return Ok(resolved);
        }
        for end in path.match_indices('/').map(|(slash, _)| slash).chain([path.len()]) {
            resolved = self.step(&resolved, &path[..end])?;
        }
        Ok(resolved)
    }

    /// Resolves `path`, whose folder has been resolved to `parent`.
    fn step<'a>(&'a self, parent: &Resolved<'a>, path: &str) -> Result<Resolved<'a>, Withheld> {
        let name = path::file_name(path);
        if !parent.is_folder || name.is_empty() {
            return Err(Withheld::Absent);
        }
        let mut child =
            Resolved { tree: parent.tree, path: path::child(&parent.path, name), is_folder: false };
        if path == self.own_name {
            return Ok(child);
        }
        match child.tree.kind(&child.path)? {
            FileKind::Link => child = self.follow(&child.absolute())?,
            kind => child.is_folder = kind == FileKind::Folder,
        }
        if !self.is_reachable(path) {
            return Err(Withheld::NotLinked);
        }
        if !self.hidden.is_empty()
            && child.absolute().ancestors().any(|folder| self.hidden.contains(folder))
        {
            return Err(Withheld::ForPeopleOnly);
        }
        Ok(child)
    }

    /// A link counts only if its target could be served in its own right.
    fn follow(&self, link: &Path) -> Result<Resolved<'_>, Withheld> {
        let target = dunce::canonicalize(link)?;
        if link.starts_with(&target) || self.folder.base.starts_with(&target) {
            return Err(Withheld::LinkLeadsUp);
        }
        let tree = match &self.project {
            Some(project) if !target.starts_with(&self.folder.base) => project.files(),
            _ => &self.folder,
        };
        let path = paths::relative(&tree.base, &target).ok_or(Withheld::LinkLeadsAway)?;
        let is_folder = tree.kind(&path)? == FileKind::Folder;
        Ok(Resolved { tree, path, is_folder })
    }

    fn is_reachable(&self, path: &str) -> bool {
        let Some(links) = &self.only else { return true };
        ROOT_SKILL_FOLDERS.iter().any(|folder| path::is_within(path, folder))
            || links.iter().any(|link| path::is_within(link, path))
    }
}

impl Surroundings {
    fn files(&self) -> &Servable {
        let Self { root, exclude, global, .. } = self;
        self.files.get_or_init(|| ProjectFiles { root, exclude, global_ignore: *global }.servable())
    }
}
