//! Records which plugins the user has agreed to run. Each library is read, and none is opened.

use std::path::{Path, PathBuf};

use skillmap_core::config::Config;
use skillmap_core::scan::plugin::{Library, Records};

use crate::{Context, Error, ErrorKind, Result, user};

/// A plugin's library as it is now.
#[derive(Debug)]
pub struct PluginFile {
    /// The name of its table in `skills.toml`.
    pub scanner: String,
    /// Absolute, with links resolved.
    pub path: PathBuf,
    /// In hex.
    pub sha256: String,
}

impl Context {
    /// The library of each plugin that `skills.toml` turns on.
    pub fn plugin_files(&self) -> Result<Vec<PluginFile>> {
        let hash = |library: Library| match library.sha256() {
            Ok(sha256) => Ok(PluginFile { scanner: library.scanner, path: library.path, sha256 }),
            Err(error) => {
                let path = library.path.display();
                let message =
                    format!("cannot read {path}: {error}; build it, or correct `library`");
                Err(Error::io(&error, message))
            }
        };
        self.libraries()?.into_iter().map(hash).collect()
    }

    /// Lets each of `plugins` load for as long as it has these very bytes.
    pub fn trust(&self, plugins: Vec<PluginFile>) -> Result<()> {
        let hashes = plugins.into_iter().map(|plugin| (plugin.path, plugin.sha256));
        update_records(|records| records.libraries.extend(hashes))
    }

    /// Withdraws the trust in every library that this project holds or names.
    pub fn revoke_trust(&self) -> Result<()> {
        let libraries = self.libraries()?;
        let is_this_projects = |path: &Path| {
            path.starts_with(&self.root) || libraries.iter().any(|library| library.path == path)
        };
        update_records(|records| records.libraries.retain(|path, _| !is_this_projects(path)))
    }

    fn libraries(&self) -> Result<Vec<Library>> {
        let config = Config::load(&self.root).map_err(ErrorKind::Config)?;
        Ok(Library::all(&self.root, &config))
    }
}

fn update_records(change: impl FnOnce(&mut Records)) -> Result<()> {
    let Some(file) = user::trust_file() else {
        return Err(Error::usage(
            "there is no home folder to record trust in; use --allow-plugins",
        ));
    };
    Records::update(&file, change)
        .map_err(|error| Error::io(&error, format!("cannot update {}: {error}", file.display())))
}
