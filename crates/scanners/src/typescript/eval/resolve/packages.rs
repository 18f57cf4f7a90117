//! What `package.json` files say: which packages a workspace has, and which zod is meant.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::Value;
use skillmap_abi::{Globs, decode, path};

use crate::frontmatter::yaml::{self, Numbers};
use crate::typescript::eval::links::Linker;
use crate::typescript::eval::zod::Version;

/// A `package.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Package {
    name: Option<String>,
    dependencies: Value,
    dev_dependencies: Value,
    peer_dependencies: Value,
    workspaces: Value,
    pub(super) source: Value,
    pub(super) exports: Value,
    pub(super) types_versions: Value,
}

impl Package {
    /// The version range at which it depends on `name`.
    pub(crate) fn dependency(&self, name: &str) -> Option<&str> {
        let lists = [&self.dependencies, &self.dev_dependencies, &self.peer_dependencies];
        lists.into_iter().find_map(|list| list.get(name)?.as_str())
    }
}

impl Linker<'_> {
    /// The major version of zod, if that is what `specifier` means.
    pub(crate) fn zod_version(&self, specifier: &str, importer: &str) -> Option<Version> {
        if specifier.starts_with('.') {
            return None;
        }
        let (name, subpath) = split_package(specifier);
        let packages =
            || path::ancestors(path::parent(importer)).filter_map(|folder| self.package(folder));
        let range = packages().find_map(|package| package.dependency(name).map(str::to_owned));
        let aliased = range.as_ref().and_then(|range| range.strip_prefix("npm:zod@"));
        let range = if name == "zod" { aliased.or(range.as_deref()) } else { Some(aliased?) };
        let is_pinned = range.is_some_and(|range| !range.starts_with('^'));
        let major = range.map(|range| range.trim_start_matches(['^', '~', '=', 'v']));
        Some(match (subpath, major) {
            ("v3", _) => Version::Three,
            // Before 4.4, zod 4 kept some of zod 3's leniency.
            (_, Some(range))
                if is_pinned
                    && ["4.0.1", "4.1.", "4.2.", "4.3."]
                        .iter()
                        .any(|old| range.starts_with(old)) =>
            {
                Version::Either
            }
            ("v4" | "v4/classic" | "v4/mini" | "v4-mini" | "mini", _) => Version::Four,
            (_, Some(range)) if range.contains('|') => Version::Either,
            (_, Some(range)) if range.starts_with('3') => Version::Three,
            (_, Some(range)) if range.starts_with('4') => Version::Four,
            _ => Version::Either,
        })
    }

    pub(super) fn package(&self, folder: &str) -> Option<Arc<Package>> {
        self.cache.json(self.host, &path::child(folder, "package.json"))
    }

    /// What a package manager would link into the `node_modules` of `folder`: the folder of each
    /// package, by its name.
    pub(super) fn linked_packages(&self, folder: &str) -> FxHashMap<String, String> {
        let own = self.package(folder).unwrap_or_default();
        let mut linked = self.workspace_members(folder, &own);
        let lists = [&own.dependencies, &own.dev_dependencies];
        for (name, range) in lists.into_iter().filter_map(Value::as_object).flatten() {
            let local = range.as_str().and_then(|range| range.split_once(':'));
            if let Some(("file" | "link" | "portal", target)) = local {
                linked.extend(path::join(folder, target).map(|target| (name.clone(), target)));
            }
        }
        linked
    }

    fn workspace_members(&self, top: &str, own: &Package) -> FxHashMap<String, String> {
        let declared = self.pnpm_workspace(top).unwrap_or_else(|| own.workspaces.clone());
        let Some(globs) = declared.as_array().or(declared["packages"].as_array()) else {
            return FxHashMap::default();
        };
        let (excluding, including): (Vec<_>, Vec<_>) =
            globs.iter().filter_map(Value::as_str).partition(|glob| glob.starts_with('!'));
        let compile = |globs: Vec<&str>| {
            let manifests = globs.into_iter().filter_map(|glob| {
                Some(path::child(&path::join("", glob.trim_start_matches('!'))?, "package.json"))
            });
            Globs::new(manifests).unwrap_or_default()
        };
        let (excluding, including) = (compile(excluding), compile(including));

        let folders = self.host.packages();
        let names = self.cache.once(&folders, || -> Vec<_> {
            folders.iter().map(|folder| self.package(folder)?.name.clone()).collect()
        });
        let mut members = FxHashMap::<String, Option<String>>::default();
        for (folder, name) in folders.iter().zip(names.iter()) {
            let (Some(inside), Some(name)) = (path::strip(folder, top), name) else { continue };
            let manifest = path::child(inside, "package.json");
            if including.matches(&manifest) && !excluding.matches(&manifest) {
                // A name that two members have means neither.
                let member = members.entry(name.clone()).and_modify(|twice| *twice = None);
                member.or_insert(Some(folder.to_string()));
            }
        }
        members.into_iter().filter_map(|(name, folder)| Some((name, folder?))).collect()
    }

    fn pnpm_workspace(&self, folder: &str) -> Option<Value> {
        let bytes = self.host.read(&path::child(folder, "pnpm-workspace.yaml")).ok()?;
        yaml::parse(&decode(&bytes)?, 0).ok()?.root?.to_json(Numbers::AsTyped)
    }
}

/// `@scope/name` and what follows it.
pub(super) fn split_package(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}
