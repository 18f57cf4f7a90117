//! Finds, checks and opens a plugin's library.

mod trust;

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::error::Error;
use std::path::{Path, PathBuf};

use abi_stable::library::{
    AbiHeaderRef, LibraryError, ROOT_MODULE_LOADER_NAME_WITH_NUL, RootModule,
};
use object::{Object, ObjectSegment};
use sha2::{Digest, Sha256};
use skillmap_abi::export::PluginRef;
use skillmap_abi::{Factory, Rule};

pub use self::trust::{Records, Trust};
use crate::config::Config;
use crate::{disk, rules};

const REBUILD: &str = "build it again with the SDK of this skillmap";

/// A library that `skills.toml` names.
#[derive(Debug)]
pub struct Library {
    /// The name of its table.
    pub scanner: String,
    /// Absolute, with links resolved if the file exists.
    pub path: PathBuf,
}

/// Why a library was not loaded.
pub(crate) struct Refusal {
    pub(crate) rule: &'static Rule,
    pub(crate) message: String,
    pub(crate) help: &'static str,
}

impl Library {
    /// The libraries of all plugins that are enabled.
    pub fn all(root: &Path, config: &Config) -> Vec<Self> {
        let enabled = config.scanners.iter().filter(|(_, table)| table.enabled != Some(false));
        enabled
            .filter_map(|(name, table)| Some(Self::new(root, name, table.library.as_ref()?)))
            .collect()
    }

    pub(crate) fn new(root: &Path, scanner: &str, written: &str) -> Self {
        let as_written = root.join(written);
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
        }
    }

    /// The SHA-256 of the file, in hex.
    pub fn sha256(&self) -> std::io::Result<String> {
        self.read().map(|bytes| sha256(&bytes))
    }

    fn read(&self) -> std::io::Result<Vec<u8>> {
        disk::regular(&self.path).and_then(|_| std::fs::read(&self.path))
    }

    /// Opening runs the library's code, so trust and the file's shape are checked first.
    pub(crate) fn load(&self, trust: &Trust) -> Result<Factory, Refusal> {
        let bytes = self.read().map_err(|error| match disk::is_absent(&error) {
            true => self.broken("does not exist", "build it, or correct `library`"),
            false => self.broken(&format!("cannot be read: {error}"), "correct `library`"),
        })?;
        trust.check(&self.path, || sha256(&bytes)).map_err(|problem| Refusal {
            rule: &rules::UNTRUSTED_PLUGIN,
            ..self.broken(&problem, "run `skillmap trust`, or pass `--allow-plugins` in CI")
        })?;
        self.check_shape(&bytes)?;
        self.open()
    }

    /// The dynamic loader maps a truncated file without complaint, and dies of SIGBUS later.
    fn check_shape(&self, bytes: &[u8]) -> Result<(), Refusal> {
        use object::FileKind::{MachOFat32, MachOFat64};
        let fits = |(start, size): (u64, u64)| start.saturating_add(size) <= bytes.len() as u64;
        match (object::FileKind::parse(bytes), object::File::parse(bytes)) {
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
    fn open(&self) -> Result<Factory, Refusal> {
        // SAFETY: this runs the library's constructors, which the user has chosen to trust.
        let library = unsafe { libloading::Library::new(&self.path) }.map_err(|error| {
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

    fn broken(&self, problem: &str, help: &'static str) -> Refusal {
        let message = format!("plugin `{}`: {} {problem}", self.scanner, self.path.display());
        Refusal { rule: &rules::BROKEN_PLUGIN, message, help }
    }
}

fn sha256(bytes: &[u8]) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}
