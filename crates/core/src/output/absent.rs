//! Keeps the manifest whole in a sparse checkout, and where a submodule is missing.

use rustc_hash::FxHashSet;
use serde::Deserialize;
use serde_json::Value;
use skillmap_abi::{decode, path};

use super::OutputFolder;
use crate::fs::disk;
use crate::fs::git::Repository;
use crate::fs::links::route;
use crate::model::{Diagnostic, Index, LocationRank, RelPath, Skill, StoredEntry, rules};

impl OutputFolder<'_> {
    /// Puts the stored entries of the skills that this checkout cannot scan into `index`.
    pub(crate) fn keep_absent_skills(&self, repository: &Repository, index: &mut Index) {
        let lacking: FxHashSet<_> = index.lacking_input.iter().map(|file| &*file.path).collect();
        let scanned: FxHashSet<_> = index.files.iter().map(|file| &*file.path).collect();
        let is_left_out = |file: &str| {
            !scanned.contains(file) && repository.leaves_out(&route(&self.absolute(file)).end)
        };
        let is_plain = |file: &str| RelPath::new(file).as_deref() == Some(file);
        let mut kept = self.stored_entries();
        let stored_files: FxHashSet<_> =
            kept.iter().map(|entry| entry.source_file().to_owned()).collect();
        kept.retain(|entry| {
            let file = entry.source_file();
            is_plain(file)
                && is_plain(entry.path())
                && (lacking.contains(file) || is_left_out(file))
        });
        kept.sort_by(|a, b| a.id().cmp(b.id()));
        kept.dedup_by(|a, b| a.id() == b.id());

        // The stored entry won its id in a checkout that had every rival.
        let kept_ids: FxHashSet<_> = kept.iter().map(StoredEntry::id).collect();
        let kept_files: FxHashSet<_> = kept.iter().map(StoredEntry::source_file).collect();
        // A skill in no location takes its id from a link to it, and that link may be what is absent.
        let kept_folders: FxHashSet<_> = kept_files.iter().map(|file| folder_name(file)).collect();
        let kept_digests: FxHashSet<_> = kept.iter().filter_map(StoredEntry::digest).collect();
        let is_kept_by_a_link = |skill: &Skill| {
            skill.rank.location == LocationRank::None
                && !skill.kind.is_callable()
                && !stored_files.contains(&*skill.source.path)
                && (kept_folders.contains(folder_name(&skill.source.path))
                    || kept_digests.contains(&*skill.digest()))
        };
        index
            .skills
            .retain(|skill| !kept_ids.contains(skill.id.as_str()) && !is_kept_by_a_link(skill));
        index.diagnostics.extend(lacking.into_iter().map(|file| {
            let effect = if kept_files.contains(file) {
                "its entries in the manifest were kept as they are"
            } else {
                "what it gives here may be incomplete"
            };
            let message = format!("it needs a file that this checkout lacks, so {effect}");
            Diagnostic::new(&rules::PARTIAL_CHECKOUT, file, message)
                .help("to update them, check out what it imports")
        }));
        index.kept = kept;
    }

    /// A manifest that does not parse has nothing to keep.
    fn stored_entries(&self) -> Vec<StoredEntry> {
        #[derive(Default, Deserialize)]
        struct Stored {
            skills: Vec<Value>,
        }
        let file = self.absolute(&self.manifest_path());
        let bytes = disk::regular(&file).and_then(|_| std::fs::read(&file)).unwrap_or_default();
        let stored: Stored =
            serde_json::from_str(&decode(&bytes).unwrap_or_default()).unwrap_or_default();
        stored.skills.into_iter().map(StoredEntry).collect()
    }

    /// Without the stored manifest, a write would drop every skill that this checkout lacks.
    pub(super) fn lacks_manifest(&self) -> bool {
        let file = self.absolute(&self.manifest_path());
        let repository = Repository::around(self.root).filter(Repository::may_be_partial);
        repository.is_some_and(|repository| repository.leaves_out(&file))
    }
}

fn folder_name(file: &str) -> &str {
    path::file_name(path::parent(file))
}
