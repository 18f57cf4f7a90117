//! Finds the source file that an import means, asking only the host.

use rustc_hash::FxHashMap;
use serde::Deserialize;
use serde_json::{Map, Value};
use skillmap_abi::path;

use super::Cache;
use super::files::Files;
use super::zod::Version;

const SOURCE_EXTENSIONS: [&str; 6] = [".ts", ".tsx", ".mts", ".js", ".mjs", ".jsx"];
const BUILD_FOLDERS: [&str; 4] = ["dist", "build", "lib", "out"];
/// The most `tsconfig` files that one lookup reads, since `extends` can form a cycle.
const EXTENDED_CONFIGS: usize = 16;

/// A `package.json`.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(crate) struct Package {
    name: Option<String>,
    dependencies: Map<String, Value>,
    dev_dependencies: Map<String, Value>,
    peer_dependencies: Map<String, Value>,
    exports: Value,
    imports: Value,
    source: Value,
    main: Value,
    module: Value,
    types: Value,
}

impl Package {
    /// The version range at which it depends on `name`.
    pub(crate) fn dependency(&self, name: &str) -> Option<&str> {
        let lists = [&self.dependencies, &self.dev_dependencies, &self.peer_dependencies];
        lists.into_iter().find_map(|list| list.get(name)?.as_str())
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TsConfig {
    extends: Value,
    compiler_options: CompilerOptions,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CompilerOptions {
    base_url: Option<String>,
    paths: Option<Map<String, Value>>,
}

pub(super) struct Resolver<'a> {
    pub(super) host: &'a dyn Files,
    pub(super) cache: &'a Cache,
}

impl Resolver<'_> {
    pub(super) fn resolve(&self, specifier: &str, folder: &str) -> Option<String> {
        if specifier.starts_with('.') {
            return self.source_file(&path::join(folder, specifier)?);
        }
        self.through_tsconfig(specifier, folder)
            .or_else(|| self.through_imports(specifier, folder))
            .or_else(|| self.through_workspace(specifier))
    }

    /// The major version of zod, if that is what `specifier` means.
    pub(super) fn zod_version(&self, specifier: &str, folder: &str) -> Option<Version> {
        if specifier.starts_with('.') {
            return None;
        }
        let (name, subpath) = split_package(specifier);
        let packages = || path::ancestors(folder).filter_map(|folder| self.package(folder));
        let range = packages().find_map(|package| package.dependency(name).map(str::to_owned));
        let aliased = range.as_ref().and_then(|range| range.strip_prefix("npm:zod@"));
        let range = if name == "zod" { aliased.or(range.as_deref()) } else { Some(aliased?) };
        let major = range.map(|range| range.trim_start_matches(['^', '~', '=', 'v']));
        Some(match (subpath, major) {
            ("v3", _) => Version::Three,
            // Before 4.4, zod 4 kept some of zod 3's leniency.
            (_, Some(range))
                if ["4.0.1", "4.1.", "4.2.", "4.3."].iter().any(|old| range.starts_with(old)) =>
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

    fn package(&self, folder: &str) -> Option<std::sync::Arc<Package>> {
        self.cache.json(self.host, &path::child(folder, "package.json"))
    }

    /// The file for a path as an import writes it: `.js` for `.ts`, no extension, or a folder.
    fn source_file(&self, written: &str) -> Option<String> {
        let built = [".js", ".mjs", ".cjs", ".jsx", ".d.ts"]
            .iter()
            .find_map(|end| written.strip_suffix(end));
        let is_exact = built.is_none()
            && [".ts", ".tsx", ".mts", ".cts", ".json"].iter().any(|end| written.ends_with(end));
        let index = path::child(written, "index");
        let stems = [built.unwrap_or(written), &index];
        let candidates =
            stems.into_iter().flat_map(|stem| SOURCE_EXTENSIONS.map(|extension| [stem, extension]));
        let exact = is_exact.then(|| written.to_owned());
        exact
            .into_iter()
            .chain(candidates.map(|parts| parts.concat()))
            .find(|file| self.host.is_file(file))
    }

    fn through_tsconfig(&self, specifier: &str, folder: &str) -> Option<String> {
        let mut nearest =
            path::ancestors(folder).map(|folder| path::child(folder, "tsconfig.json"));
        let mut pending = vec![nearest.find(|file| self.host.is_file(file))?];
        let own_folder = path::parent(&pending[0]).to_owned();
        let place = |folder: &str, written: &str| match written.strip_prefix("${configDir}") {
            Some(rest) => path::join(&own_folder, rest.trim_start_matches('/')),
            None => path::join(folder, written),
        };
        let (mut base_url, mut paths) = (None, None);
        for _ in 0..EXTENDED_CONFIGS {
            let Some(file) = pending.pop() else { break };
            let Some(config) = self.cache.json::<TsConfig>(self.host, &file) else { continue };
            let (folder, options) = (path::parent(&file), &config.compiler_options);
            base_url = base_url.or_else(|| place(folder, options.base_url.as_ref()?));
            if let (None, Some(patterns)) = (&paths, &options.paths) {
                paths = Some((folder.to_owned(), best_match(patterns, specifier)));
            }
            pending.extend(
                texts(&config.extends).into_iter().filter_map(|base| self.extended(base, folder)),
            );
        }
        let mapped = paths.and_then(|(folder, targets)| {
            let base = base_url.as_ref().unwrap_or(&folder);
            targets.iter().find_map(|target| self.source_file(&place(base, target)?))
        });
        mapped.or_else(|| self.source_file(&path::join(&base_url?, specifier)?))
    }

    fn extended(&self, written: &str, folder: &str) -> Option<String> {
        let file = match split_package(written) {
            _ if written.starts_with('.') => path::join(folder, written)?,
            (name, subpath) => path::join(&self.workspace_folder(name)?, subpath)?,
        };
        let candidates = [format!("{file}.json"), path::child(&file, "tsconfig.json")];
        [file].into_iter().chain(candidates).find(|file| self.host.is_file(file))
    }

    /// `#name`, from the nearest `package.json`.
    fn through_imports(&self, specifier: &str, folder: &str) -> Option<String> {
        if !specifier.starts_with('#') {
            return None;
        }
        let (folder, package) =
            path::ancestors(folder).find_map(|folder| Some((folder, self.package(folder)?)))?;
        self.in_package(folder, &best_match(package.imports.as_object()?, specifier))
    }

    fn through_workspace(&self, specifier: &str) -> Option<String> {
        let (name, subpath) = split_package(specifier);
        let folder = self.workspace_folder(name)?;
        let package = self.package(&folder)?;
        let is_by_subpath = |map: &&Map<String, Value>| map.keys().any(|key| key.starts_with('.'));
        let mut targets = match (package.exports.as_object().filter(is_by_subpath), subpath) {
            (Some(exports), _) => best_match(exports, &path::child(".", subpath)),
            (None, "") => texts(&package.exports).into_iter().map(str::to_owned).collect(),
            (None, _) => Vec::new(),
        };
        if subpath.is_empty() {
            let fields = [&package.source, &package.module, &package.main, &package.types];
            targets.extend(fields.into_iter().flat_map(texts).map(str::to_owned));
        }
        targets.extend([subpath.to_owned(), path::child("src", subpath)]);
        self.in_package(&folder, &targets)
    }

    /// The first target that has a source. Built files are mostly ignored, and may be stale.
    fn in_package(&self, folder: &str, targets: &[String]) -> Option<String> {
        targets.iter().find_map(|target| {
            let target = path::join("", target)?;
            let unbuilt = BUILD_FOLDERS.iter().find_map(|built| path::strip(&target, built));
            let sources = unbuilt.into_iter().flat_map(|rest| {
                let rest = ["esm/", "cjs/", "types/", "src/"]
                    .iter()
                    .find_map(|kind| rest.strip_prefix(kind))
                    .into_iter()
                    .chain([rest]);
                rest.map(|rest| path::child("src", rest))
            });
            sources
                .chain([target.clone()])
                .find_map(|file| self.source_file(&path::child(folder, &file)))
        })
    }

    /// The one package of the tree with this name.
    fn workspace_folder(&self, name: &str) -> Option<String> {
        let folders = self.host.packages();
        let by_name = self.cache.once(&folders, || {
            let mut by_name = FxHashMap::<String, Option<String>>::default();
            for folder in folders.iter() {
                if let Some(name) = self.package(folder).and_then(|package| package.name.clone()) {
                    by_name
                        .entry(name)
                        .and_modify(|twice| *twice = None)
                        .or_insert(Some(folder.to_string()));
                }
            }
            by_name
        });
        by_name.get(name)?.clone()
    }
}

/// `@scope/name` and what follows it.
fn split_package(specifier: &str) -> (&str, &str) {
    let slash = specifier.match_indices('/').nth(usize::from(specifier.starts_with('@')));
    slash.map_or((specifier, ""), |(at, _)| (&specifier[..at], &specifier[at + 1..]))
}

/// Every string in a value, such as the targets under all of an export's conditions.
fn texts(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(texts).collect(),
        Value::Object(entries) => entries.values().flat_map(texts).collect(),
        _ => Vec::new(),
    }
}

/// The targets of the exact pattern, or else of the one with the longest text before its `*`.
fn best_match<'a>(
    patterns: impl IntoIterator<Item = (&'a String, &'a Value)>,
    specifier: &str,
) -> Vec<String> {
    let matches =
        patterns.into_iter().filter_map(|(pattern, targets)| match pattern.split_once('*') {
            Some((before, after)) => {
                Some((before.len(), specifier.strip_prefix(before)?.strip_suffix(after)?, targets))
            }
            None => (pattern == specifier).then_some((usize::MAX, "", targets)),
        });
    let best = matches.min_by_key(|&(length, ..)| std::cmp::Reverse(length));
    best.iter()
        .flat_map(|(_, star, targets)| {
            texts(targets).into_iter().map(|target| target.replace('*', star))
        })
        .collect()
}
