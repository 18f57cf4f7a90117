//! Which libraries the user has agreed to run.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::fs::{atomic, disk};

const VERSION: u32 = 1;

/// Which plugins may load.
#[derive(Clone, Debug, Default)]
pub enum Trust {
    /// None.
    #[default]
    Nothing,
    /// Those in the [`Records`] at this path, which is read only if there is a plugin.
    Recorded(PathBuf),
    /// Any that `skills.toml` names.
    Everything,
}

impl Trust {
    /// The hash that `library` must have, or `None` if any will do. An error says why none will.
    pub(super) fn sha256_of(&self, library: &Path) -> Result<Option<String>, String> {
        let mut records = match self {
            Self::Everything => return Ok(None),
            Self::Nothing => Records::default(),
            Self::Recorded(file) => Records::load(file).map_err(|error| {
                format!("is not trusted, as {} is unreadable: {error}", file.display())
            })?,
        };
        records.libraries.remove(library).map(Some).ok_or_else(|| "is not trusted".into())
    }
}

/// The trust file, which lives outside any repository.
#[derive(Debug, Serialize, Deserialize)]
pub struct Records {
    version: u32,
    /// The SHA-256 that was trusted for each absolute path.
    pub libraries: BTreeMap<PathBuf, String>,
}

impl Default for Records {
    fn default() -> Self {
        Self { version: VERSION, libraries: BTreeMap::new() }
    }
}

impl Records {
    /// Reads the file, which need not exist.
    pub fn load(file: &Path) -> io::Result<Self> {
        let records: Self = match disk::read(file) {
            Err(error) if disk::is_absent(&error) => Self::default(),
            bytes => serde_json::from_slice(&bytes?)?,
        };
        match records.version {
            VERSION => Ok(records),
            other => Err(io::Error::other(format!("it has version {other}; upgrade skillmap"))),
        }
    }

    /// Changes the file without losing what another process records meanwhile.
    pub fn update(file: &Path, change: impl FnOnce(&mut Self)) -> io::Result<()> {
        let folder = file.parent().ok_or(io::ErrorKind::InvalidInput)?;
        std::fs::create_dir_all(folder)?;
        let _lock = atomic::lock(folder);
        let mut records = Self::load(file)?;
        change(&mut records);
        atomic::replace(file, &serde_json::to_vec_pretty(&records)?)
    }
}
