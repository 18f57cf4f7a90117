//! Finds the files that the base's TypeScript may import. One too many only costs time, so any
//! quoted text counts as a possible import.

use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;
use skillmap_abi::path;

use super::git::Entry;

const EXTENSIONS: [&str; 8] = ["ts", "tsx", "mts", "cts", "js", "jsx", "mjs", "cjs"];

pub(super) fn is_script(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| EXTENSIONS.contains(&extension))
}

/// `src/a.ts` and `src/a/index.js` are both the module `src/a`.
fn module_of(file: &str) -> &str {
    let stem = match file.rsplit_once('.') {
        Some((stem, _)) if is_script(file) => stem,
        _ => file,
    };
    stem.strip_suffix("/index").unwrap_or(stem)
}

/// The files of a commit that can be imported.
pub(super) struct Imports<'a> {
    /// By the last segment of their module.
    files: FxHashMap<&'a str, Vec<&'a str>>,
    /// The folder of each package, by its name.
    packages: FxHashMap<String, &'a str>,
}

impl<'a> Imports<'a> {
    pub(super) fn new(entries: &'a [Entry], read: &[(&'a Entry, Vec<u8>)]) -> Self {
        let mut imports = Self { files: FxHashMap::default(), packages: FxHashMap::default() };
        for file in entries.iter().map(|entry| entry.path.as_str()) {
            if is_script(file) || file.ends_with(".json") {
                imports.files.entry(path::file_name(module_of(file))).or_default().push(file);
            }
        }
        for (entry, bytes) in read {
            if path::file_name(&entry.path) == "package.json"
                && let Ok(package) = serde_json::from_slice::<Value>(bytes)
                && let Some(name) = package["name"].as_str()
            {
                imports.packages.insert(name.to_owned(), path::parent(&entry.path));
            }
        }
        imports
    }

    /// What `files` may import.
    pub(super) fn of(&self, files: &[(&Entry, Vec<u8>)]) -> FxHashSet<&'a str> {
        let mut found = FxHashSet::default();
        let mut packages = FxHashSet::default();
        for (entry, bytes) in files {
            let is_config = path::file_name(&entry.path).starts_with("tsconfig");
            if !is_config && !is_script(&entry.path) {
                continue;
            }
            for quoted in String::from_utf8_lossy(bytes).split(['"', '\'']) {
                if quoted.starts_with('.') || is_config {
                    if let Some(target) = path::join(path::parent(&entry.path), quoted) {
                        let target = module_of(&target);
                        found.extend(
                            self.ending_in(target).filter(|file| module_of(file) == target),
                        );
                    }
                    continue;
                }
                // The first segment may be an alias, as in `@/lib/schema`.
                let tail = quoted.split_once('/').map_or(quoted, |(_, tail)| tail);
                found.extend(self.ending_in(module_of(tail)));
                packages.extend(
                    path::ancestors(quoted).filter_map(|name| self.packages.get(name).copied()),
                );
            }
        }
        // A package's `exports` can lead to any of its files.
        for file in self.files.values().flatten() {
            if packages.iter().any(|folder| path::is_within(file, folder)) {
                found.insert(file);
            }
        }
        found
    }

    fn ending_in(&self, module: &str) -> impl Iterator<Item = &'a str> {
        let files = self.files.get(path::file_name(module)).into_iter().flatten().copied();
        files.filter(move |file| module_of(file).ends_with(module))
    }
}
