//! The files of a whole project, as far as agents may have them.

use std::path::Path;

use skillmap_abi::path;

use crate::fs::ignores::{GITIGNORE, IgnoreFile, Ignores, Sources};
use crate::fs::patterns::Patterns;
use crate::fs::servable::{Policy, Servable};
use crate::fs::{FindGlobalIgnore, Withheld, disk};
use crate::model::paths;

/// What deciding on a resource needs to know of the project.
#[derive(Clone, Copy)]
pub struct ProjectFiles<'a> {
    pub(crate) root: &'a Path,
    pub(crate) exclude: &'a Patterns,
    pub(crate) global_ignore: Option<FindGlobalIgnore>,
}

impl ProjectFiles<'_> {
    /// Whether git's rules or `exclude` keep a file, given by its absolute path, out of the project.
    pub(crate) fn is_ignored(&self, file: &Path) -> bool {
        let (Some(folder), Some(relative)) = (file.parent(), paths::relative(self.root, file))
        else {
            return false;
        };
        let sources = Sources { tree: Some(self.root), global: None };
        let Ok(mut ignores) = Ignores::above(folder, sources) else { return false };
        ignores.add("", IgnoreFile::read_in_tree(&folder.join(GITIGNORE)).ok().flatten(), None);
        ignores.drop_dot_ignores();
        let is_folder = file.is_dir();
        self.exclude.hides(&relative, is_folder).is_some()
            || self.exclude.hides_file(&relative).is_some()
            || ignores.pass(path::file_name(&relative), is_folder).is_err()
    }

    /// A file of the project, by its path from the root, if it could be served as a resource.
    pub fn read(&self, file: &str) -> Result<Vec<u8>, Withheld> {
        let real = dunce::canonicalize(self.root.join(file))?;
        let path = paths::relative(self.root, &real).ok_or(Withheld::LinkLeadsAway)?;
        self.servable().kind(&path)?;
        Ok(disk::read(&real)?)
    }

    /// The policy on all files under the root.
    pub(crate) fn servable(&self) -> Servable {
        let sources = Sources { tree: Some(self.root), global: self.global_ignore };
        let policy = Policy { root: Some(self.root), exclude: self.exclude, sources };
        Servable::new(self.root.to_owned(), None, policy)
    }
}
