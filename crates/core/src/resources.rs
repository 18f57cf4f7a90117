//! The files that go with a skill. Whatever is not listed here cannot be read.

use std::collections::VecDeque;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillmap_abi::path;

use crate::disk::{self, FileKind};
use crate::ignore::{self, Rules, Stack};
use crate::walk::is_never_entered;
use crate::{Project, Skill, atomic};

/// All that a skill at the root has, besides the files that it links to.
const ROOT_SKILL_FOLDERS: [&str; 3] = ["scripts", "references", "assets"];

/// The files inside a skill's folder, less secrets, dependencies and whatever is ignored.
pub struct Resources {
    /// The skill's folder, with links resolved.
    folder: PathBuf,
    /// The skill's own file name, and the real file.
    own: (String, PathBuf),
    /// The folder's path as the ignore rules know it.
    prefix: String,
    ignores: Stack,
    exclude: Rules,
    /// For a skill at the root, the only paths that it may reach.
    only: Option<Vec<String>>,
    withheld: Vec<String>,
}

/// An entry of a skill's folder or of one below it.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Child {
    /// Relative to the skill's folder.
    pub path: String,
    /// False for a file.
    pub is_folder: bool,
}

impl Resources {
    /// `None` unless `skill` has a folder of its own and was scanned for its content.
    pub fn of(skill: &Skill, project: Option<&Project>) -> Option<Self> {
        let links = skill.detail.as_ref()?.links.as_ref()?;
        let source = &skill.source;
        let folder = dunce::canonicalize(skill.base_dir()).ok()?;
        let root = project.map(|project| &project.root).filter(|root| folder.starts_with(root));
        let base = root.unwrap_or(&source.tree.base);
        let prefix =
            disk::relative(base, &folder).unwrap_or_else(|| path::parent(&source.path).to_owned());
        let own = (path::file_name(&source.path).to_owned(), source.real_path());

        let mut above: Vec<_> = path::ancestors(&prefix)
            .skip(1)
            .map(|above| (above, rules_in(&disk::under(base, above))))
            .collect();
        above.reverse();
        let stack = |spared: Option<&str>| {
            above.iter().fold(Stack::default(), |mut stack, (folder, rules)| {
                let spared = spared.and_then(|file| path::strip(file, folder));
                stack.push(
                    folder,
                    Arc::new(spared.map_or_else(|| rules.clone(), |file| rules.sparing(file))),
                );
                stack
            })
        };
        // A rule such as `.agents/**` hides an installed skill whole, not anything within it.
        let own_path = path::child(&prefix, &own.0);
        let ignores = Some(stack(None))
            .filter(|stack| stack.hides(&own_path, false).is_none())
            .unwrap_or_else(|| stack(Some(&own_path)));

        let is_at_root = root == Some(&folder) || (source.tree.is_project() && prefix.is_empty());
        let only =
            is_at_root.then(|| links.iter().filter_map(|link| path::join("", link)).collect());
        let exclude = project
            .filter(|_| source.tree.is_project())
            .map(|project| project.config.exclude.clone())
            .unwrap_or_default();
        Some(Self { folder, own, prefix, ignores, exclude, only, withheld: Vec::new() })
    }

    /// Holds back the folders of `skills` that lie inside this one.
    pub fn withholding<'a>(mut self, skills: impl IntoIterator<Item = &'a Path>) -> Self {
        let inside = skills.into_iter().filter_map(|folder| disk::relative(&self.folder, folder));
        self.withheld = inside.filter(|folder| !folder.is_empty()).collect();
        self
    }

    /// The name of the skill's own file.
    pub fn own_file(&self) -> &str {
        &self.own.0
    }

    /// Up to `limit` files besides the skill's own, the shallowest first, and whether there are
    /// more.
    pub fn files(&self, limit: usize) -> (Vec<String>, bool) {
        let mut files = Vec::new();
        let mut queue = VecDeque::from([(String::new(), self.ignores.clone())]);
        while let Some((folder, mut ignores)) = queue.pop_front() {
            for child in self.enter(&folder, &mut ignores) {
                match child {
                    Child { path, is_folder: true } => queue.push_back((path, ignores.clone())),
                    Child { path, .. } if path == self.own.0 => {}
                    _ if files.len() == limit => return (files, true),
                    Child { path, .. } => files.push(path),
                }
            }
        }
        (files, false)
    }

    /// The entries of a folder, sorted. `""` is the skill's own.
    pub fn children(&self, folder: &str) -> Option<Vec<Child>> {
        let mut ignores = self.ignores_above(folder)?;
        let is_listed = folder.is_empty() || self.kind(folder, &ignores) == Some(FileKind::Folder);
        is_listed.then(|| self.enter(folder, &mut ignores))
    }

    /// The bytes of a file, by its path relative to the skill's folder.
    pub fn read(&self, file: &str) -> io::Result<Vec<u8>> {
        if file == self.own.0 {
            return disk::read(&self.own.1);
        }
        let real = self.ignores_above(file).and_then(|ignores| self.real_file(file, &ignores));
        disk::read(&real.ok_or_else(|| {
            io::Error::new(io::ErrorKind::NotFound, "the skill has no such resource")
        })?)
    }

    fn enter(&self, folder: &str, ignores: &mut Stack) -> Vec<Child> {
        let absolute = disk::under(&self.folder, folder);
        let mut names = Vec::new();
        // What cannot be listed is not served.
        let _ = disk::list(&absolute, |name, kind| {
            names.extend(name.to_str().map(|name| (path::child(folder, name), kind)))
        });
        if names.iter().any(|(path, _)| ignore::FILES.contains(&path::file_name(path))) {
            self.take_rules(folder, ignores);
        }
        let served = names.into_iter().filter(|(path, kind)| match kind {
            _ if *path == self.own.0 => true,
            FileKind::Link => self.real_file(path, ignores).is_some(),
            FileKind::Special => false,
            _ => self.allows(path, *kind == FileKind::Folder, ignores),
        });
        let mut children: Vec<_> = served
            .map(|(path, kind)| Child { path, is_folder: kind == FileKind::Folder })
            .collect();
        children.sort();
        children
    }

    fn take_rules(&self, folder: &str, ignores: &mut Stack) {
        let rules = rules_in(&disk::under(&self.folder, folder));
        ignores.push(&path::child(&self.prefix, folder), Arc::new(rules));
    }

    /// The rules in force for `path`, if it is a plain relative path and each folder above it is
    /// served.
    fn ignores_above(&self, path: &str) -> Option<Stack> {
        if path::join("", path)? != path || (cfg!(windows) && path.contains(['\\', ':'])) {
            return None;
        }
        let mut ignores = self.ignores.clone();
        for folder in path::ancestors(path).skip(1).collect::<Vec<_>>().into_iter().rev() {
            (folder.is_empty() || self.kind(folder, &ignores) == Some(FileKind::Folder))
                .then_some(())?;
            self.take_rules(folder, &mut ignores);
        }
        Some(ignores)
    }

    /// What `path` is, if the rules allow it under the very name that it has on disk.
    fn kind(&self, path: &str, ignores: &Stack) -> Option<FileKind> {
        let (folder, name) = path::split(path);
        let mut found = None;
        // A file system that ignores case would open `SECRET.KEY` for an ignored `secret.key`.
        disk::list(&disk::under(&self.folder, folder), |entry, kind| {
            found = found.or((entry == name).then_some(kind))
        })
        .ok()?;
        found.filter(|&kind| self.allows(path, kind == FileKind::Folder, ignores))
    }

    /// A link counts only if its target is itself a resource.
    fn real_file(&self, path: &str, ignores: &Stack) -> Option<PathBuf> {
        let absolute = disk::under(&self.folder, path);
        match self.kind(path, ignores)? {
            FileKind::File => Some(absolute),
            FileKind::Link => {
                let target = disk::relative(&self.folder, &dunce::canonicalize(absolute).ok()?)?;
                self.real_file(&target, &self.ignores_above(&target)?)
            }
            FileKind::Folder | FileKind::Special => None,
        }
    }

    fn allows(&self, path: &str, is_folder: bool, ignores: &Stack) -> bool {
        let name = path::file_name(path);
        let for_rules = path::child(&self.prefix, path);
        let is_reachable = |links: &Vec<String>| {
            ROOT_SKILL_FOLDERS.iter().any(|folder| path::is_within(path, folder))
                || links.iter().any(|link| path::is_within(link, path))
        };
        !(is_never_entered(name)
            || atomic::is_temporary(name)
            || name.to_ascii_lowercase().starts_with(".env"))
            && self.only.as_ref().is_none_or(is_reachable)
            && !self.withheld.iter().any(|folder| folder == path)
            && self.exclude.hides(&for_rules, is_folder).is_none()
            && ignores.hides(&for_rules, is_folder).is_none()
    }
}

fn rules_in(folder: &Path) -> Rules {
    let mut rules = Rules::default();
    for file in ignore::FILES {
        match disk::read(&folder.join(file)) {
            Ok(bytes) => rules.add(file, &bytes),
            Err(error) if disk::is_absent(&error) => {}
            // Rules that cannot be read might hide anything.
            Err(_) => rules.add(file, b"*"),
        }
    }
    rules
}
