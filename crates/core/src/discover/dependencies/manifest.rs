//! The parts of a `package.json` that lead to dependencies and to skills.

use std::io;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use skillmap_abi::decode;

use crate::fs::disk;
use crate::model::RelPath;

pub(super) const FILE_NAME: &str = "package.json";

/// Any field may have any type, since old packages have such things as `"dependencies": []`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Manifest {
    version: Value,
    dependencies: Value,
    optional_dependencies: Value,
    peer_dependencies: Value,
    dev_dependencies: Value,
    agents: Value,
}

/// One entry of a list of dependencies.
pub(super) struct Requirement<'a> {
    /// The name of its folder in `node_modules`.
    pub(super) key: &'a str,
    /// The package's own name, which differs for an alias such as `"old": "npm:zod@3"`.
    pub(super) name: &'a str,
    /// Whether it asks for a package of the workspace, which pnpm may install as a copy.
    pub(super) is_workspace: bool,
}

impl Manifest {
    pub(super) fn read(folder: &Path) -> io::Result<Self> {
        let bytes = disk::read(&folder.join(FILE_NAME))?;
        let text = decode(&bytes).ok_or_else(|| io::Error::other("it is not UTF-8 text"))?;
        Ok(serde_json::from_str(&text)?)
    }

    pub(super) fn version(&self) -> Option<&str> {
        self.version.as_str()
    }

    /// What it depends on. Only the project's own packages have their `devDependencies` installed.
    pub(super) fn requirements(&self, is_own: bool) -> Vec<Requirement<'_>> {
        let mut lists =
            vec![&self.dependencies, &self.optional_dependencies, &self.peer_dependencies];
        if is_own {
            lists.push(&self.dev_dependencies);
        }
        let mut requirements = Vec::new();
        for (key, range) in lists.into_iter().filter_map(Value::as_object).flatten() {
            let range = range.as_str().unwrap_or_default();
            let name = aliased_name(range).unwrap_or(key);
            if is_package_name(key) && is_package_name(name) {
                let is_workspace = range.starts_with("workspace:");
                requirements.push(Requirement { key, name, is_workspace });
            }
        }
        requirements
    }

    /// The paths in `agents.skills` that stay inside the package.
    pub(super) fn declared_skills(&self) -> impl Iterator<Item = RelPath> {
        let entries = self.agents["skills"].as_array().into_iter().flatten();
        entries.filter_map(|entry| RelPath::new(entry.as_str().or(entry["path"].as_str())?))
    }
}

/// `@acme/ui` for `npm:@acme/ui@1`. Yarn also writes plain ranges so, as in `npm:1.2.0`.
fn aliased_name(range: &str) -> Option<&str> {
    let target = range.strip_prefix("npm:")?;
    match target.rfind('@') {
        Some(at) if at > 0 => Some(&target[..at]),
        _ if target.starts_with(|first: char| first == '@' || first.is_alphabetic()) => {
            Some(target)
        }
        _ => None,
    }
}

/// A name becomes part of a path and of an id, so `../x` and `a:b` are refused.
fn is_package_name(name: &str) -> bool {
    let is_part =
        |part: &str| !part.is_empty() && !part.starts_with('.') && !part.contains(['/', '\\', ':']);
    match name.strip_prefix('@').and_then(|scoped| scoped.split_once('/')) {
        Some((scope, rest)) => is_part(scope) && is_part(rest),
        None => is_part(name),
    }
}
