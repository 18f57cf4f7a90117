//! Finds, checks and opens a plugin's library.

mod copy;
mod trust;

use std::collections::BTreeMap;
use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use abi_stable::library::{
    AbiHeaderRef, LibraryError, ROOT_MODULE_LOADER_NAME_WITH_NUL, RootModule,
};
use object::{Object, ObjectSegment, ReadCache};
use skillmap_abi::export::PluginRef;
use skillmap_abi::{Factory, Rule};

use self::copy::PrivateCopy;
pub use self::trust::{Records, Trust};
use crate::config::Config;
use crate::fs::disk;
use crate::model::rules;

const REBUILD: &str = "build it again with the SDK of this skillmap";

/// Starts the `library` of a plugin that comes with skillmap, as in `skillmap:openapi`.
const SHIPPED_PREFIX: &str = "skillmap:";

/// Which plugins may load. The default is none.
#[derive(Debug, Default)]
pub struct PluginAccess {
    /// For the libraries that `skills.toml` names by path.
    pub trust: Trust,
    /// Holds the plugins that come with the program. They need no more trust than it does.
    pub shipped_folder: Option<PathBuf>,
}

/// A library that `skills.toml` names.
#[derive(Debug)]
pub struct Library {
    /// The name of its table.
    pub scanner: String,
    /// Absolute, with links resolved if the file exists.
    pub path: PathBuf,
    pub(crate) is_shipped: bool,
}

/// Why a library was not loaded.
pub(crate) struct LoadError {
    pub(crate) rule: &'static Rule,
    pub(crate) message: String,
    pub(crate) help: &'static str,
}

impl Library {
    /// The libraries of all plugins that are enabled and need the user's trust.
    pub fn all(root: &Path, config: &Config) -> Vec<Self> {
        let enabled = config.scanners.iter().filter(|(_, table)| table.enabled != Some(false));
        let written = enabled.filter_map(|(name, table)| Some((name, table.library.as_ref()?)));
        let by_path = written.filter(|(_, written)| !written.starts_with(SHIPPED_PREFIX));
        by_path.map(|(name, written)| Self::at(name, root.join(written))).collect()
    }

    pub(crate) fn new(root: &Path, access: &PluginAccess, scanner: &str, written: &str) -> Self {
        let shipped = written.strip_prefix(SHIPPED_PREFIX).zip(access.shipped_folder.as_ref());
        let is_plain = |name: &str| name.chars().all(|c| c.is_ascii_lowercase() || c == '-');
        match shipped {
            Some((name, folder)) if is_plain(name) => {
                let file = format!("{DLL_PREFIX}skillmap_{}{DLL_SUFFIX}", name.replace('-', "_"));
                Self { scanner: scanner.to_owned(), path: folder.join(file), is_shipped: true }
            }
            _ => Self::at(scanner, root.join(written)),
        }
    }

    fn at(scanner: &str, as_written: PathBuf) -> Self {
        let stem = as_written.file_name().unwrap_or_default().to_string_lossy();
        // Cargo names a library after its crate, with `_` for `-`.
        let for_platform = [stem.to_string(), stem.replace('-', "_")]
            .map(|stem| as_written.with_file_name(format!("{DLL_PREFIX}{stem}{DLL_SUFFIX}")));
        let found = for_platform.iter().chain([&as_written]).find(|path| path.is_file());
        let expected =
            if as_written.extension().is_some() { &as_written } else { &for_platform[1] };
        let path = found.unwrap_or(expected);
        Self {
            scanner: scanner.to_owned(),
            path: dunce::canonicalize(path).unwrap_or_else(|_| path.clone()),
            is_shipped: false,
        }
    }

    /// The SHA-256 of the file, in hex.
    pub fn sha256(&self) -> io::Result<String> {
        copy::sha256(&mut self.file()?, &mut io::sink())
    }

    fn file(&self) -> io::Result<File> {
        disk::regular(&self.path)?;
        File::open(&self.path)
    }

    /// Opening runs the library's code, so trust and the file's shape are checked first.
    pub(crate) fn load(&self, trust: &Trust) -> Result<Factory, LoadError> {
        let mut file = self.file().map_err(|error| self.unreadable(&error))?;
        let trust = if self.is_shipped { &Trust::Everything } else { trust };
        let Some(trusted) = trust.sha256_of(&self.path).map_err(|why| self.untrusted(&why))? else {
            self.check_shape(&file)?;
            return self.open(&self.path);
        };
        let copy = PrivateCopy::if_hash_is(&trusted, &mut file)
            .map_err(|error| self.unreadable(&error))?
            .ok_or_else(|| self.untrusted("has changed since it was trusted"))?;

        // A library is never unloaded, so a long-lived host must not load the same bytes twice.
        static LOADED: Mutex<BTreeMap<String, Factory>> = Mutex::new(BTreeMap::new());
        let mut loaded = LOADED.lock().expect("no panic under the lock");
        if let Some(&factory) = loaded.get(&trusted) {
            return Ok(factory);
        }
        self.check_shape(copy.file())?;
        let factory = copy.open_with(|path| self.open(path))?;
        loaded.insert(trusted, factory);
        Ok(factory)
    }

    fn unreadable(&self, error: &io::Error) -> LoadError {
        if disk::is_absent(error) && self.is_shipped {
            let help = "the npm package has `skillmap:openapi` and `skillmap:package-scripts`; \
                        after `cargo install`, build the plugin and give its path";
            return self.broken("does not exist", help);
        }
        if disk::is_absent(error) {
            return self.broken("does not exist", "build it, or correct `library`");
        }
        self.broken(&format!("cannot be read: {error}"), "correct `library`")
    }

    fn untrusted(&self, problem: &str) -> LoadError {
        let help = "run `skillmap trust`, or pass `--allow-plugins` in CI";
        LoadError { rule: &rules::UNTRUSTED_PLUGIN, ..self.broken(problem, help) }
    }

    /// The dynamic loader maps a truncated file without complaint, and dies of SIGBUS later.
    fn check_shape(&self, file: &File) -> Result<(), LoadError> {
        use object::FileKind::{MachOFat32, MachOFat64};
        let length = file.metadata().map_err(|error| self.unreadable(&error))?.len();
        let fits = |(start, size): (u64, u64)| start.saturating_add(size) <= length;
        let headers = ReadCache::new(file);
        match (object::FileKind::parse(&headers), object::File::parse(&headers)) {
            (Err(_), _) => {
                Err(self.broken("is not a library", "point `library` at the built cdylib"))
            }
            (Ok(MachOFat32 | MachOFat64), _) => Ok(()),
            (_, Ok(file)) if file.segments().all(|segment| fits(segment.file_range())) => Ok(()),
            _ => Err(self.broken("is truncated or damaged", "build or copy it again")),
        }
    }

    /// abi_stable's own loader keeps one library for each type, so it would hand every plugin the
    /// first one's code.
    #[expect(unsafe_code, reason = "loading native code")]
    fn open(&self, file: &Path) -> Result<Factory, LoadError> {
        // SAFETY: this runs the library's constructors, which the user has chosen to trust.
        let library = unsafe { libloading::Library::new(file) }.map_err(|error| {
            let cause = error.source().map_or(error.to_string(), ToString::to_string);
            self.broken(&format!("cannot be loaded: {cause}"), "build it for this platform")
        })?;
        // Rules and vtables point into the library for as long as the process lives.
        let library = Box::leak(Box::new(library));
        let not_a_plugin =
            || self.broken("is not a skillmap plugin", "call `export_scanner!` in it");
        // SAFETY: abi_stable gives this symbol a header, which `upgrade` checks before going on.
        let header = unsafe { library.get::<AbiHeaderRef>(ROOT_MODULE_LOADER_NAME_WITH_NUL) };
        let header = header.map_err(|_| not_a_plugin())?.upgrade();
        let header =
            header.map_err(|_| self.broken("uses another version of abi_stable", REBUILD))?;
        // With no layout, abi_stable would skip its check silently.
        if header.layout().is_none() || header.root_mod_consts().name() != PluginRef::NAME {
            return Err(not_a_plugin());
        }
        match header.init_root_module::<PluginRef>() {
            Ok(plugin) => Ok(plugin.factory()),
            Err(LibraryError::IncompatibleVersionNumber {
                expected_version,
                actual_version,
                ..
            }) => {
                let problem =
                    format!("is for ABI {actual_version}, not {}.x", expected_version.major);
                Err(self.broken(&problem, REBUILD))
            }
            Err(LibraryError::AbiInstability(_)) => {
                Err(self.broken("was built with an SDK whose layout differs", REBUILD))
            }
            Err(_) => Err(self.broken("failed while starting", REBUILD)),
        }
    }

    fn broken(&self, problem: &str, help: &'static str) -> LoadError {
        let message = format!("plugin `{}`: {} {problem}", self.scanner, self.path.display());
        LoadError { rule: &rules::BROKEN_PLUGIN, message, help }
    }
}
