//! Finds the skills that installed npm packages ship.
//!
//! The walk never enters `node_modules`. Instead, [`graph`] follows each `package.json` to the
//! packages that it names, and [`shipped`] looks in the few places where a package keeps skills.

mod graph;
mod manifest;
mod shipped;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use skillmap_abi::{Globs, path};

use super::WalkCache;
use crate::model::{Diagnostic, RelPath, SourceFile, Tree, paths, rules};

/// The files with which Yarn replaces `node_modules`: since version 3, and before it.
const PLUG_N_PLAY_FILES: [&str; 2] = [".pnp.cjs", ".pnp.js"];

/// An installed package that ships skills.
#[derive(Clone, Debug)]
pub struct Dependency {
    /// Such as `@trpc/server`.
    pub name: String,
    /// `None` if its `package.json` gives none.
    pub version: Option<String>,
    /// Absolute, with links resolved.
    pub folder: PathBuf,
    /// Whether `[dependencies] include` names it.
    pub is_included: bool,
    /// Its SKILL.md files, relative to `folder`.
    pub skill_files: Vec<RelPath>,
}

/// The installed packages that ship skills.
#[derive(Debug, Default)]
pub struct Dependencies {
    /// The nearest version of each, sorted by name.
    pub packages: Vec<Dependency>,
    /// What could not be searched.
    pub diagnostics: Vec<Diagnostic>,
}

/// Where to look for dependencies.
#[derive(Clone, Copy)]
pub(crate) struct DependencySearch<'a> {
    pub(crate) root: &'a Path,
    /// The project's folders that have a `package.json`.
    pub(crate) own_packages: &'a [RelPath],
    /// The folder from which the nearest version is chosen.
    pub(crate) working_folder: &'a str,
    pub(crate) include: &'a Globs,
    pub(crate) cache: Option<&'a WalkCache>,
}

impl DependencySearch<'_> {
    /// Every package that ships skills.
    pub(crate) fn all(&self) -> Dependencies {
        self.find(|_| true)
    }

    /// Only those that `include` names.
    pub(crate) fn included(&self) -> Dependencies {
        self.find(|name| self.include.matches(name))
    }

    fn find(&self, is_wanted: impl Fn(&str) -> bool + Sync) -> Dependencies {
        let mut found = Dependencies::default();
        found.diagnostics.extend(self.plug_n_play());
        let installed = graph::nearest_versions(self, &mut found.diagnostics);
        let wanted = installed.into_par_iter().filter(|package| is_wanted(&package.name));
        let searched: Vec<_> =
            wanted.map(|package| (shipped::find(self, &package), package)).collect();
        for (mut shipped, package) in searched {
            found.diagnostics.append(&mut shipped.diagnostics);
            if !shipped.files.is_empty() {
                found.packages.push(Dependency {
                    is_included: self.include.matches(&package.name),
                    version: package.manifest.version().map(str::to_owned),
                    name: package.name,
                    folder: package.folder,
                    skill_files: shipped.files,
                });
            }
        }
        found.packages.sort_by(|a, b| a.name.cmp(&b.name));
        found
    }

    fn plug_n_play(&self) -> Vec<Diagnostic> {
        let message = "Yarn Plug'n'Play keeps packages in archives, so their skills cannot be read";
        let help = "set `nodeLinker: node-modules` in .yarnrc.yml, and run `yarn install`";
        let mut diagnostics = Vec::new();
        for folder in self.own_packages {
            for file in PLUG_N_PLAY_FILES.map(|name| path::child(folder, name)) {
                if paths::under(self.root, &file).is_file() {
                    let warning = Diagnostic::new(&rules::UNREACHABLE_FOLDER, file, message);
                    diagnostics.push(warning.help(help));
                }
            }
        }
        diagnostics
    }

    fn unreadable(&self, absolute: &Path, message: String) -> Diagnostic {
        Diagnostic::new(&rules::UNREACHABLE_FOLDER, paths::label(self.root, absolute), message)
            .help("install the package again")
    }
}

impl Dependency {
    /// The package as a tree, which comes after `position` other outer trees.
    pub(crate) fn tree(&self, root: &Path, position: usize) -> Tree {
        let label = paths::label(root, &self.folder);
        Tree::dependency(&self.name, label, self.folder.clone(), position)
    }

    pub(crate) fn source_files(&self, tree: &Arc<Tree>) -> Vec<Arc<SourceFile>> {
        let source_file = |file: &RelPath| SourceFile {
            tree: tree.clone(),
            path: file.clone(),
            target: None,
            package: 0,
            agents_only: false,
            siblings: shipped::siblings(&paths::under(&self.folder, path::parent(file))),
        };
        self.skill_files.iter().map(source_file).map(Arc::new).collect()
    }
}
