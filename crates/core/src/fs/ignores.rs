//! The ignore rules in force in a folder, from all their sources.
//!
//! Git's rules and those of `.ignore` files are kept apart. Git's hide nothing that is tracked, and
//! an `.ignore` file can only hide more.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillmap_abi::path;

use super::git::Repository;
use super::patterns::{Pattern, Patterns};
use crate::fs::{disk, git_exclude};
use crate::model::paths;

pub(crate) const GITIGNORE: &str = ".gitignore";
pub(crate) const DOT_IGNORE: &str = ".ignore";

/// Finds the user's global ignore file, given a repository's git folder if there is one. The
/// answer depends on the environment, so the engine's caller supplies the function.
pub type FindGlobalIgnore = fn(Option<&Path>) -> Option<PathBuf>;

/// The patterns of one file.
#[derive(Debug, PartialEq)]
pub(crate) struct IgnoreFile {
    path: PathBuf,
    patterns: Patterns,
}

impl IgnoreFile {
    pub(crate) fn parse(path: PathBuf, bytes: &[u8]) -> Arc<Self> {
        Arc::new(Self { path, patterns: Patterns::parse(bytes) })
    }

    /// `None` if the file does not exist or holds no pattern.
    pub(crate) fn read(file: &Path) -> io::Result<Option<Arc<Self>>> {
        Self::from_read(file, disk::read(file))
    }

    /// Reads `info/exclude` without the lines of `sync`. The walk knows those entries by their
    /// records, and need not match thousands of patterns against every path.
    fn read_exclude(file: &Path) -> io::Result<Option<Arc<Self>>> {
        Self::from_read(file, disk::read(file).map(|bytes| git_exclude::blank_blocks(&bytes)))
    }

    fn from_read(file: &Path, read: io::Result<Vec<u8>>) -> io::Result<Option<Arc<Self>>> {
        let parsed = match read {
            Ok(bytes) => Self::parse(file.to_owned(), &bytes),
            Err(_) if !file.is_file() => return Ok(None),
            Err(error) => return Err(naming(file, &error)),
        };
        Ok(Some(parsed).filter(|parsed| !parsed.patterns.is_empty()))
    }

    /// Like [`read`](Self::read), for a file in the working tree, where git follows no link.
    pub(crate) fn read_in_tree(file: &Path) -> io::Result<Option<Arc<Self>>> {
        if file.is_symlink() { Ok(None) } else { Self::read(file) }
    }
}

/// `error` with the name of the ignore file that caused it.
pub(crate) fn naming(file: &Path, error: &io::Error) -> io::Error {
    let name = file.file_name().unwrap_or_default().display();
    io::Error::new(error.kind(), format!("cannot read {name}: {error}"))
}

/// The pattern that hides a path.
#[derive(Clone, Debug)]
pub(crate) struct IgnoreMatch {
    file: Arc<IgnoreFile>,
    pub(crate) pattern: Pattern,
    /// Whether the pattern matches a folder above, which was entered for its tracked files.
    pub(crate) is_inherited: bool,
}

impl IgnoreMatch {
    pub(crate) fn is_from_git(&self) -> bool {
        !self.file.path.ends_with(DOT_IGNORE)
    }

    /// Whether the pattern comes from `info/exclude` or the global file, which are not shared.
    pub(crate) fn is_personal(&self) -> bool {
        self.is_from_git() && !self.file.path.ends_with(GITIGNORE)
    }

    /// As in "`dist/` at web/.gitignore:3", with the file relative to `root` if it lies there.
    pub(crate) fn describe(&self, root: &Path) -> String {
        let file = paths::label(root, &self.file.path);
        format!("`{}` at {file}:{}", self.pattern, self.pattern.line)
    }
}

/// Ignore files, each with the folder that it applies to, the innermost first.
#[derive(Clone, Debug, Default)]
struct Stack {
    innermost: Option<Arc<Layer>>,
    ignores_case: bool,
}

#[derive(Debug)]
struct Layer {
    folder: String,
    file: Arc<IgnoreFile>,
    above: Option<Arc<Layer>>,
}

impl Stack {
    fn push(&mut self, folder: &str, file: Option<Arc<IgnoreFile>>) {
        if let Some(file) = file {
            let above = self.innermost.take();
            self.innermost = Some(Arc::new(Layer { folder: folder.to_owned(), file, above }));
        }
    }

    fn layers(&self) -> impl Iterator<Item = &Layer> {
        std::iter::successors(self.innermost.as_deref(), |layer| layer.above.as_deref())
    }

    fn hit(&self, path: &str, is_folder: bool) -> Option<IgnoreMatch> {
        let (layer, pattern) = self.layers().find_map(|layer| {
            let relative = path::strip(path, &layer.folder)?;
            let pattern = if self.ignores_case {
                layer.file.patterns.last_match_ignoring_case(relative, is_folder)
            } else {
                layer.file.patterns.last_match(relative, is_folder)
            };
            Some((layer, pattern?))
        })?;
        if pattern.is_negated() {
            return None;
        }
        Some(IgnoreMatch {
            file: layer.file.clone(),
            pattern: pattern.clone(),
            is_inherited: false,
        })
    }

    /// The stack without the patterns that hide `file` itself.
    fn sparing(&self, file: &str) -> Self {
        if self.hit(file, false).is_none() {
            return self.clone();
        }
        let mut spared = Self { innermost: None, ..*self };
        for layer in self.layers().collect::<Vec<_>>().into_iter().rev() {
            let relative = path::strip(file, &layer.folder).unwrap_or(file);
            let patterns = layer.file.patterns.sparing(relative);
            let file = IgnoreFile { path: layer.file.path.clone(), patterns };
            spared.push(&layer.folder, Some(file.into()));
        }
        spared
    }
}

/// The rules in force in one folder of a tree. Paths are given relative to the tree's base.
#[derive(Clone, Debug, Default)]
pub(crate) struct Ignores(Arc<State>);

#[derive(Clone, Debug, Default)]
struct State {
    /// The way to the base from the highest folder that has rules. Every stored path starts there.
    prefix: String,
    git: Stack,
    dot_ignore: Stack,
    global: Option<Arc<IgnoreFile>>,
    /// The innermost repository, and its top folder.
    repository: Option<(Arc<Repository>, String)>,
    /// Set in an ignored folder, where git keeps nothing but tracked files.
    inherited: Option<IgnoreMatch>,
}

/// Which sources above a tree's base count, besides the repository's own.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sources<'a> {
    /// From this folder down, `.ignore` files count, and `.gitignore` files even outside git.
    pub(crate) tree: Option<&'a Path>,
    pub(crate) global: Option<FindGlobalIgnore>,
}

impl Ignores {
    /// The rules that the folders above `base` impose on it. Its own ignore files are not read.
    pub(crate) fn above(base: &Path, sources: Sources<'_>) -> io::Result<Self> {
        let repository = Repository::around(base);
        let tree = sources.tree.filter(|tree| base.starts_with(tree));
        let top = repository.as_ref().map(|found| found.top.clone());
        let top = top.as_deref().or(tree).unwrap_or(base);
        let git_dir = repository.as_ref().map(|found| found.common_dir.as_path());
        let global_file = sources.global.and_then(|find| find(git_dir));

        let mut ignores = Self::default();
        if let Some(file) = global_file {
            let state = ignores.state();
            state.global = IgnoreFile::read(&file)?;
            state.git.push("", state.global.clone());
        }
        if let Some(repository) = repository {
            // This setting differs from one machine to the next, as the global file does.
            ignores.state().git.ignores_case =
                sources.global.is_some() && repository.ignores_case();
            ignores.enter_repository("", repository.into())?;
        }
        let mut folder = String::new();
        let mut absolute = top.to_owned();
        for name in base.strip_prefix(top).into_iter().flatten() {
            let has_dot_ignore = tree.is_some_and(|tree| absolute.starts_with(tree));
            let read = |name: &str| IgnoreFile::read_in_tree(&absolute.join(name));
            let dot_ignore = if has_dot_ignore { read(DOT_IGNORE)? } else { None };
            ignores.add(&folder, read(GITIGNORE)?, dot_ignore);
            folder = path::child(&folder, &name.to_string_lossy());
            absolute.push(name);
            ignores.state().inherited = ignores.git_hit(&folder, true);
        }
        ignores.state().prefix = folder;
        Ok(ignores)
    }

    /// Forgets every `.ignore` file so far, which leaves what git would say.
    pub(crate) fn drop_dot_ignores(&mut self) {
        self.state().dot_ignore = Stack::default();
    }

    fn state(&mut self) -> &mut State {
        Arc::make_mut(&mut self.0)
    }

    fn prefixed<'a>(&self, path: &'a str) -> Cow<'a, str> {
        if self.0.prefix.is_empty() {
            path.into()
        } else {
            path::child(&self.0.prefix, path).into()
        }
    }

    /// Takes on the ignore files of `folder`.
    pub(crate) fn add(
        &mut self,
        folder: &str,
        gitignore: Option<Arc<IgnoreFile>>,
        dot_ignore: Option<Arc<IgnoreFile>>,
    ) {
        if gitignore.is_none() && dot_ignore.is_none() {
            return;
        }
        let folder = self.prefixed(folder);
        self.state().git.push(&folder, gitignore);
        if dot_ignore.is_some() {
            // Other clones lack an `.ignore` file that git ignores.
            let own_path = path::child(&folder, DOT_IGNORE);
            if self.git_hit(&own_path, false).is_none() || self.is_tracked(&own_path) {
                self.state().dot_ignore.push(&folder, dot_ignore);
            }
        }
    }

    /// Starts afresh at the top of a repository, since a parent's rules stop at a submodule.
    pub(crate) fn enter_repository(
        &mut self,
        folder: &str,
        repository: Arc<Repository>,
    ) -> io::Result<()> {
        let folder = self.prefixed(folder).into_owned();
        let state = self.state();
        state.inherited = None;
        state.git.innermost = None;
        state.git.push(&folder, state.global.clone());
        state.git.push(&folder, IgnoreFile::read_exclude(&repository.exclude_file())?);
        state.repository = Some((repository, folder));
        Ok(())
    }

    pub(crate) fn repository(&self) -> Option<&Arc<Repository>> {
        self.0.repository.as_ref().map(|(repository, _)| repository)
    }

    /// Only what the user's own settings could add to the repository's rules, if anything.
    pub(crate) fn personal_only(&self) -> Option<Self> {
        let mut state = State { prefix: self.0.prefix.clone(), ..State::default() };
        if self.0.git.ignores_case {
            // Any rule may now match more.
            state.git.push("", Some(IgnoreFile::parse(PathBuf::new(), b"*")));
        } else {
            state.git.push("", Some(self.0.global.clone()?));
        }
        Some(Self(state.into()))
    }

    fn git_hit(&self, prefixed: &str, is_folder: bool) -> Option<IgnoreMatch> {
        match &self.0.inherited {
            Some(hit) => Some(IgnoreMatch { is_inherited: true, ..hit.clone() }),
            None => self.0.git.hit(prefixed, is_folder),
        }
    }

    fn is_tracked(&self, prefixed: &str) -> bool {
        let Some((repository, top)) = &self.0.repository else { return false };
        path::strip(prefixed, top).is_some_and(|path| repository.index.tracks(path))
    }

    /// The pattern that hides `path`, an entry of the folder in which these rules are in force.
    pub(crate) fn hides(&self, path: &str, is_folder: bool) -> Option<IgnoreMatch> {
        self.pass(path, is_folder).err()
    }

    /// Like [`hides`](Self::hides), and gives the rules for the inside of `path` if they differ.
    pub(crate) fn pass(&self, path: &str, is_folder: bool) -> Result<Option<Self>, IgnoreMatch> {
        let path = self.prefixed(path);
        if let Some(hit) = self.0.dot_ignore.hit(&path, is_folder) {
            return Err(hit);
        }
        let Some(hit) = self.git_hit(&path, is_folder) else { return Ok(None) };
        if !self.is_tracked(&path) {
            return Err(hit);
        }
        let mut inside = self.clone();
        inside.state().inherited = Some(hit);
        Ok(Some(inside))
    }

    /// Whether the repository at `folder` lies in another, which does not have it as a submodule.
    pub(crate) fn is_stray_repository(&self, folder: &str) -> bool {
        self.repository().is_some_and(|outer| {
            !(outer.has_submodules() && self.is_tracked(&self.prefixed(folder)))
        })
    }

    /// Whether git ignores the base itself and tracks nothing in it.
    pub(crate) fn disowns_base(&self) -> bool {
        self.0.inherited.is_some() && !self.is_tracked(&self.0.prefix)
    }

    /// The rules for the folder of a skill whose own file is `file`. A rule such as `.agents/**`
    /// hides an installed skill as a whole, and says nothing against any one file of it.
    pub(crate) fn sparing(&self, file: &str) -> Self {
        let file = self.prefixed(file);
        let mut spared = self.clone();
        let state = spared.state();
        state.dot_ignore = self.0.dot_ignore.sparing(&file);
        if self.git_hit(&file, false).is_some() && !self.is_tracked(&file) {
            state.inherited = None;
            state.git = self.0.git.sparing(&file);
        }
        spared
    }
}
