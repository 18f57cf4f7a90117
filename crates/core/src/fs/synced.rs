//! The records by which `sync` and the walk know what `sync` made.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{disk, resolve};

/// The record in each folder that `sync` has filled.
pub const FOLDER_RECORD: &str = ".skillmap-sync";
/// The record in each copy.
pub const COPY_RECORD: &str = ".skillmap-copy";

/// What `sync` did to one folder, apart from copies, which carry their own records.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FolderRecord {
    /// How many folders `sync` made, counting upward from this one.
    pub made_folders: usize,
    /// During a change, one name can have both its old and its new target.
    pub links: BTreeSet<Link>,
}

/// A link that `sync` made or was about to make.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Link {
    /// Its name in the folder.
    pub name: String,
    /// Relative to the folder, with `/`.
    pub target: String,
}

#[derive(Serialize, Deserialize)]
struct FirstLine {
    version: u32,
    made_folders: usize,
}

impl FolderRecord {
    /// The record in `folder`. It is one JSON object a line, and other lines are skipped, so that
    /// a committed one still holds every link after a merge conflict.
    pub fn read(folder: &Path) -> Option<Self> {
        let bytes = disk::read(&folder.join(FOLDER_RECORD)).ok()?;
        let mut record = Self::default();
        for line in skillmap_abi::decode(&bytes)?.lines() {
            if let Ok(link) = serde_json::from_str(line) {
                record.links.insert(link);
            } else if let Ok(FirstLine { made_folders, .. }) = serde_json::from_str(line) {
                record.made_folders = made_folders;
            }
        }
        Some(record)
    }

    /// The contents of its file.
    pub fn to_text(&self) -> String {
        let first = serde_json::json!(FirstLine { version: 1, made_folders: self.made_folders });
        let links = self.links.iter().map(|link| serde_json::json!(link));
        std::iter::once(first).chain(links).map(|line| format!("{line}\n")).collect()
    }

    /// The entry `name` of `folder`, if it is a link that still leads where `sync` made it lead.
    pub fn own_link(&self, folder: &Path, name: &str) -> Option<&Link> {
        let first = Link { name: name.to_owned(), target: String::new() };
        let mut recorded =
            self.links.range(first..).take_while(|link| link.name == name).peekable();
        recorded.peek()?;
        let actual = folder.join(name).read_link().ok()?;
        // A junction holds an absolute path.
        let is_junction_to = |target: &str| {
            cfg!(windows) && resolve(dunce::simplified(&actual)) == resolve(&folder.join(target))
        };
        recorded.find(|link| actual == Path::new(&link.target) || is_junction_to(&link.target))
    }
}

/// What one copy held when `sync` made it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CopyRecord {
    /// The version of this format, which is 1.
    pub version: u32,
    /// The copy's own path from the root. Moved elsewhere, it is somebody's new skill.
    pub entry: String,
    /// The id of the skill that it stands for.
    pub id: String,
    /// The file to edit instead.
    pub source: String,
    /// The digest of each file, by its path in the copy.
    pub files: BTreeMap<String, String>,
    /// The files that have their run bit.
    pub executable: BTreeSet<String>,
}

impl CopyRecord {
    /// The record in `folder`, if that is a copy which `sync` made there.
    pub fn read(folder: &Path) -> Option<Self> {
        let bytes = disk::read(&folder.join(COPY_RECORD)).ok()?;
        let record: Self = serde_json::from_str(&skillmap_abi::decode(&bytes)?).ok()?;
        folder.ends_with(&record.entry).then_some(record)
    }
}
