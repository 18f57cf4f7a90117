//! Where a walk starts: the project's root, and the folders of skills outside its tree.

use std::path::{Path, PathBuf};

use crate::config;
use crate::fs::ignores::{Ignores, Sources};
use crate::fs::{FindGlobalIgnore, disk};
use crate::model::{Diagnostic, Origin, Tree, paths, rules};

/// The nearest folder upward with a `skills.toml` or a `.git`, or else `working_folder`.
///
/// A dotfiles repository in `home` is not the root of a project that it ignores.
pub fn find_root<'a>(
    working_folder: &'a Path,
    home: Option<&Path>,
    global_ignore: Option<FindGlobalIgnore>,
) -> &'a Path {
    let is_root =
        |folder: &&Path| folder.join(config::FILE_NAME).exists() || folder.join(".git").exists();
    let Some(root) = working_folder.ancestors().find(is_root) else { return working_folder };
    let sources = Sources { tree: None, global: global_ignore };
    let is_disowned = Some(root) == home
        && Ignores::above(working_folder, sources).is_ok_and(|ignores| ignores.disowns_base());
    if is_disowned { working_folder } else { root }
}

/// A folder of skills besides the project's tree.
#[derive(Clone, Debug)]
pub struct SkillDir {
    /// The folder, which is a location of the root scope. A missing one is skipped.
    pub path: PathBuf,
    /// Its rank against other folders.
    pub origin: Origin,
}

/// The tree of each folder that exists. One that cannot be reached gets a diagnostic instead.
pub(crate) fn outer_trees(
    root: &Path,
    dirs: &[SkillDir],
    diagnostics: &mut Vec<Diagnostic>,
) -> Vec<Tree> {
    let mut trees = Vec::new();
    for (position, dir) in dirs.iter().enumerate() {
        let report = |rule, message| Diagnostic::new(rule, paths::label(root, &dir.path), message);
        match dunce::canonicalize(&dir.path) {
            Ok(base) if base.is_dir() => {
                trees.push(Tree::outer(paths::label(root, &base), base, dir.origin, position));
            }
            Err(error) if dir.path.is_symlink() => {
                let message = format!("the link leads nowhere: {error}");
                diagnostics.push(report(&rules::DANGLING_LINK, message).help("fix or delete it"));
            }
            Err(error) if !disk::is_absent(&error) => {
                let message = format!("cannot reach the folder: {error}");
                let help = "fix the permissions of the folders above it";
                diagnostics.push(report(&rules::UNREACHABLE_FOLDER, message).help(help));
            }
            Ok(_) | Err(_) => {}
        }
    }
    trees
}
