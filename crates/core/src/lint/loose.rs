//! Finds the Markdown files that were meant as skills and lie in no folder of their own.

use rayon::prelude::*;
use skillmap_abi::{decode, path};

use crate::discover::ProjectFiles;
use crate::fs::disk::{self, FileKind};
use crate::model::{Diagnostic, Index, RelPath, paths, rules};

/// `locations` are the project's folders of skills.
pub(super) fn check(
    index: &Index,
    project: ProjectFiles<'_>,
    locations: &[RelPath],
) -> Vec<Diagnostic> {
    let in_location = |location: &RelPath| {
        let mut files = Vec::new();
        let _ = disk::list(&paths::under(project.root, location), |name, kind| {
            let name = name.to_string_lossy();
            if kind == FileKind::File
                && name.ends_with(".md")
                && !name.eq_ignore_ascii_case("README.md")
            {
                files.push(path::child(location, &name));
            }
        });
        files
    };
    let mut files: Vec<_> = locations.par_iter().flat_map_iter(in_location).collect();
    if !files.is_empty() {
        let scanned: rustc_hash::FxHashSet<_> =
            index.files.iter().map(|file| file.path.as_str()).collect();
        files.retain(|file| !scanned.contains(file.as_str()));
    }
    let warning = |file: String| {
        let folder = file.trim_end_matches(".md").to_owned();
        Diagnostic::new(
            &rules::LOOSE_SKILL,
            file,
            "this looks like a skill, and lies where none is read",
        )
        .help(format!("move it to {folder}/SKILL.md"))
    };
    let is_skill =
        |file: &String| project.read(file).is_ok_and(|bytes| looks_like_skill(file, &bytes));
    files.into_par_iter().filter(is_skill).map(warning).collect()
}

/// A page of documentation about skills has a `title` as well.
fn looks_like_skill(file: &str, bytes: &[u8]) -> bool {
    let text = decode(bytes).unwrap_or_default();
    let Some(rest) = text.trim_start().strip_prefix("---") else { return false };
    let has_key = |key: &str| {
        rest.lines()
            .skip(1)
            .take_while(|line| line.trim() != "---")
            .any(|line| line.starts_with(key))
    };
    let is_in_client_folder = path::file_name(path::parent(path::parent(file))).starts_with('.');
    has_key("description:") && (has_key("name:") || is_in_client_folder || !has_key("title:"))
}
