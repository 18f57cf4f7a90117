//! Finds the source file that an import means. `oxc_resolver` does that as tsc does, over a file
//! system that asks only the host.

mod file_system;
mod packages;

use std::path::Path;
use std::sync::OnceLock;

use oxc_resolver::{Resolution, ResolveOptions, ResolverGeneric, TsconfigDiscovery};
use skillmap_abi::path;

use self::file_system::{ProjectFiles, SAME_FOLDER, virtual_path, with_linker};
pub(crate) use self::packages::Package;
use self::packages::split_package;
use super::links::Linker;

/// Each is made on first use, and remembers what it has read.
#[derive(Default)]
pub(super) struct Resolvers {
    exact: OnceLock<Resolver>,
    /// For a package whose built files are not there.
    unbuilt: OnceLock<Resolver>,
}

struct Resolver {
    files: ProjectFiles,
    bundler: ResolverGeneric<ProjectFiles>,
    /// Under `"module": "nodenext"` and the like, the `node` condition holds too.
    node: ResolverGeneric<ProjectFiles>,
}

impl Resolver {
    fn new(shows_sources_as_built: bool) -> Self {
        let options = |conditions: &[&str]| ResolveOptions {
            tsconfig: Some(TsconfigDiscovery::Auto),
            condition_names: conditions.iter().map(|&name| name.into()).collect(),
            // The host follows links, and a scan reads no environment.
            symlinks: false,
            node_path: false,
            ..ResolveOptions::default()
        };
        let files = ProjectFiles::with_sources_as_built(shows_sources_as_built);
        let bundler = ResolverGeneric::new_with_file_system(files.clone(), options(&["import"]));
        Self { files, node: bundler.clone_with_options(options(&["import", "node"])), bundler }
    }

    fn resolve(&self, specifier: &str, importer: &str) -> Option<String> {
        let importer = virtual_path(importer);
        let config = self.bundler.find_tsconfig(&importer).ok().flatten();
        let module = config.as_ref().and_then(|config| config.compiler_options.module.as_ref());
        let is_node = module.is_some_and(|module| module.to_lowercase().starts_with("node"));
        let resolver = if is_node { &self.node } else { &self.bundler };
        let resolve = |importer: &Path, specifier: &str| {
            // tsc takes `./a/` and `..` for folders only, where oxc_resolver tries `a.ts` first.
            let is_folder = matches!(path::file_name(specifier), "" | "." | "..");
            let specifier =
                if is_folder { &format!("{specifier}/{SAME_FOLDER}") } else { specifier };
            // `./a?raw` is a bundler's view of the file, and not its exports.
            resolver.resolve_dts(importer, specifier).ok().filter(|found| found.query().is_none())
        };
        let mut found = resolve(&importer, specifier)?;
        // For `lib/missing`, oxc_resolver falls back on the main file of `lib`, and tsc does not.
        let (name, subpath) = split_package(specifier);
        let link = Path::new("node_modules").join(name);
        let package = found.path().ancestors().find(|folder| folder.ends_with(&link));
        if let Some(package) = package.filter(|_| !subpath.is_empty())
            && !self.files.maps_subpaths(package)
        {
            let inside = |ending: &str| {
                resolve(&package.join("package.json"), &format!("./{subpath}{ending}"))
            };
            // In a package, tsc prefers `a/index.ts` to `a.js`.
            let is_javascript = |found: &Resolution| {
                found
                    .path()
                    .extension()
                    .is_some_and(|ending| ending.to_string_lossy().contains("js"))
            };
            found = [inside(""), inside("/")].into_iter().flatten().min_by_key(is_javascript)?;
        }
        self.files.source_file(found.path())
    }
}

impl Linker<'_> {
    /// The real path of the file that `importer` means by `specifier`.
    pub(super) fn resolve(&self, specifier: &str, importer: &str) -> Option<String> {
        let Resolvers { exact, unbuilt } = &self.links.resolvers;
        let file = with_linker(self, || {
            let found = exact.get_or_init(|| Resolver::new(false)).resolve(specifier, importer);
            if found.is_some() || specifier.starts_with('.') {
                return found;
            }
            unbuilt.get_or_init(|| Resolver::new(true)).resolve(specifier, importer)
        })?;
        self.host.real_path(&file)
    }

    /// Whether the evaluator knows this package without reading it.
    pub(super) fn is_built_in(&self, specifier: &str, importer: &str) -> bool {
        specifier.starts_with("@mandujs/") || self.zod_version(specifier, importer).is_some()
    }
}
