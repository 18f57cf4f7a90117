//! Finds the links to skills that git has checked out as text files.

use std::path::Path;

use skillmap_abi::path;

use crate::fs::disk::{self, FileKind};
use crate::model::{Diagnostic, rules};

/// No system takes a longer target.
const LONGEST_TARGET: u64 = 4096;

/// Looks at each of the root's `locations`, and at what lies directly in it.
pub(super) fn checked_out_as_text(root: &Path, locations: &[String]) -> Vec<Diagnostic> {
    let mut files = Vec::new();
    for location in locations {
        let listed = disk::list(&root.join(location), |name, kind| {
            if kind == FileKind::File {
                files.push(path::child(location, &name.to_string_lossy()));
            }
        });
        if listed.is_err() {
            files.extend([location.clone(), path::parent(location).to_owned()]);
        }
    }
    files.retain(|file| names_a_folder(&root.join(file)));
    let warning = |file| {
        let message = "this is a link that git checked out as a text file, so no client follows it";
        let help = "take it out of git with `git rm`, and have `skillmap sync` make the links";
        Diagnostic::new(&rules::LINK_AS_TEXT, file, message).help(help)
    };
    files.into_iter().map(warning).collect()
}

fn names_a_folder(file: &Path) -> bool {
    if !file.symlink_metadata().is_ok_and(|found| found.is_file() && found.len() < LONGEST_TARGET) {
        return false;
    }
    let text = std::fs::read_to_string(file).unwrap_or_default();
    let target = text.trim_end();
    let is_relative = !target.is_empty() && Path::new(target).is_relative();
    is_relative
        && !target.contains('\n')
        && (target.starts_with("../") || file.with_file_name(target).is_dir())
}
