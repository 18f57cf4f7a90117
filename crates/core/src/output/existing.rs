//! The output folder as it is now.

use std::collections::BTreeMap;
use std::io;

use skillmap_abi::{decode, path};

use super::{Error, MOVE_IT, OutputFolder, refusal};
use crate::config::MODULES_FOLDER;
use crate::fs::disk;
use crate::fs::disk::FileKind;
use crate::model::text;

pub(super) struct ExistingOutput<'a> {
    folder: OutputFolder<'a>,
    /// Every entry but the folders, in the output folder itself and below `generated`.
    pub(super) entries: BTreeMap<String, FileKind>,
}

impl<'a> ExistingOutput<'a> {
    pub(super) fn list(folder: OutputFolder<'a>) -> Result<Self, Error> {
        let mut existing = Self { folder, entries: BTreeMap::new() };
        existing.add_entries_of(folder.dir)?;
        Ok(existing)
    }

    fn add_entries_of(&mut self, folder: &str) -> Result<(), Error> {
        let is_top = folder == self.folder.dir.as_str();
        let mut subfolders = Vec::new();
        let listed = disk::list(&self.folder.absolute(folder), |name, kind| {
            let Some(name) = name.to_str() else { return };
            if kind != FileKind::Folder {
                self.entries.insert(path::child(folder, name), kind);
            } else if !is_top || name == MODULES_FOLDER {
                subfolders.push(path::child(folder, name));
            }
        });
        if let Err(error) = listed
            && error.kind() != io::ErrorKind::NotFound
        {
            return Err(refusal(folder, format!("cannot list the output: {error}"), MOVE_IT));
        }
        subfolders.iter().try_for_each(|subfolder| self.add_entries_of(subfolder))
    }

    /// A file's text with LF line ends, or `None` if there is no such file.
    pub(super) fn read(&self, file: &str) -> Result<Option<String>, Error> {
        let is_in_the_way = |step: &&str| {
            self.entries.get(*step).is_some_and(|&kind| *step != file || kind != FileKind::File)
        };
        if let Some(step) = path::ancestors(file).find(is_in_the_way) {
            return Err(refusal(
                step,
                "a link or a file of another kind stands in the output's way",
                MOVE_IT,
            ));
        }
        // The file system is asked even for an unlisted name, since it may ignore letter case.
        match std::fs::read(self.folder.absolute(file)) {
            Ok(bytes) => {
                let text = decode(&bytes).unwrap_or_else(|| String::from_utf8_lossy(&bytes));
                Ok(Some(text::with_lf(&text).into_owned()))
            }
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Err(error) => {
                Err(refusal(file, format!("cannot read the old output: {error}"), MOVE_IT))
            }
        }
    }
}
