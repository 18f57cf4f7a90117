//! The installed packages that ship skills, whether or not those load.

use skillmap_abi::path;
use skillmap_core::discover::{Dependencies, Dependency};
use skillmap_core::query::LookupError;

use crate::Workspace;

impl Workspace {
    /// The direct and transitive dependencies that ship skills. Of several versions it gives the
    /// one nearest to the working folder.
    pub fn dependencies(&self) -> Dependencies {
        self.project.dependencies(&self.context.here())
    }

    /// Adds to a failed lookup the packages that might have the skill and are not included.
    pub(crate) fn point_to_dependencies(&self, error: LookupError) -> LookupError {
        let LookupError::Missing { name, near, .. } = error else { return error };
        let mut packages = self.dependencies().packages;
        packages.retain(|package| !package.is_included);
        if packages.iter().any(|package| seems_to_ship(package, &name)) {
            packages.retain(|package| seems_to_ship(package, &name));
        }
        let not_included = packages.into_iter().map(|package| package.name).collect();
        LookupError::Missing { name, near, not_included }
    }
}

/// Judges by the names of folders, since no skill is read until its package is included.
fn seems_to_ship(package: &Dependency, name: &str) -> bool {
    if let Some((scope, _)) = name.rsplit_once(':') {
        return scope.strip_prefix("node_modules/") == Some(&package.name);
    }
    let mut folders = package.skill_files.iter().map(|file| path::file_name(path::parent(file)));
    folders.any(|folder| folder.eq_ignore_ascii_case(path::file_name(name)))
}
