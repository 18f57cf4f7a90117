//! Finds out whether somebody has changed a copy.

use std::path::Path;
use std::{fs, io};

use skillmap_abi::path;
use skillmap_core::fs::synced::{COPY_RECORD, CopyRecord};
use skillmap_core::model::{Diagnostic, limits, text};

use super::blocked;

/// Running a script or opening the folder makes these, and nobody would miss them.
const LITTER: [&str; 3] = ["__pycache__", ".DS_Store", "Thumbs.db"];

/// A digest that git's conversion of line ends does not change.
pub(super) fn digest(bytes: &[u8]) -> String {
    format!("xxh3:{:032x}", text::digest(bytes))
}

pub(super) fn refuse_if_edited(copy: &Path, record: &CopyRecord) -> Result<(), Box<Diagnostic>> {
    let missing = || record.files.keys().find(|file| !copy.join(file).exists()).cloned();
    let (file, message) = match first_change(copy, "", record) {
        Ok(Some(file)) => (file, "this was added or edited in a copy, so the copy was kept".into()),
        Ok(None) => match missing() {
            Some(file) => (file, "this was deleted from a copy, so the copy was kept".into()),
            None => return Ok(()),
        },
        Err(error) => (String::new(), format!("cannot read this copy, so it was kept: {error}")),
    };
    let source = match path::parent(&record.source) {
        "" => &record.source,
        folder => folder,
    };
    let help = format!("make the change in {source}, then delete {} and sync again", record.entry);
    Err(blocked(&path::child(&record.entry, &file), message, help).into())
}

/// A file under `folder` of the copy that is not as `sync` wrote it.
fn first_change(copy: &Path, folder: &str, record: &CopyRecord) -> io::Result<Option<String>> {
    let mut entries = copy.join(folder).read_dir()?.collect::<io::Result<Vec<_>>>()?;
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let name = entry.file_name();
        let file = path::child(folder, &name.to_string_lossy());
        if file == COPY_RECORD || LITTER.iter().any(|litter| name == *litter) {
            continue;
        }
        let metadata = entry.metadata()?;
        if metadata.is_dir() {
            match first_change(copy, &file, record)? {
                None => continue,
                change => return Ok(change),
            }
        }
        let may_be_ours = metadata.is_file() && metadata.len() <= limits::FILE_BYTES as u64;
        if !may_be_ours || record.files.get(&file) != Some(&digest(&fs::read(entry.path())?)) {
            return Ok(Some(file));
        }
    }
    Ok(None)
}
