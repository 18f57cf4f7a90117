//! Finds the skill in a folder, as a client would come upon it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use skillmap_core::discover::SKILL_FILE;
use skillmap_core::model::{Index, Skill};

/// Every SKILL.md or like file that a scan read, by its real path.
pub(crate) struct SkillsByFile<'a>(FxHashMap<OsString, Holder<'a>>);

/// The skill in a file.
#[derive(Clone, Copy)]
pub(crate) struct Holder<'a> {
    pub(crate) own: &'a Arc<Skill>,
    /// The skill of the index that it stands for: itself, or the one that shadows it.
    pub(crate) winner: &'a Arc<Skill>,
}

impl<'a> SkillsByFile<'a> {
    pub(crate) fn new(index: &'a Index) -> Self {
        let unshadowed = index.skills().iter().chain(index.excluded()).map(|skill| (skill, skill));
        let all = unshadowed.chain(index.losers_and_winners());
        let written = all.filter(|(own, _)| !own.kind.is_callable());
        Self(
            written.map(|(own, winner)| (own.real_file().into(), Holder { own, winner })).collect(),
        )
    }

    /// The skill that a client finds in `folder`.
    pub(crate) fn in_folder(&self, folder: &Path) -> Option<Holder<'a>> {
        let file = folder.join(SKILL_FILE);
        let through_links = || self.0.get(dunce::canonicalize(&file).ok()?.as_os_str());
        self.0.get(file.as_os_str()).or_else(through_links).copied()
    }

    /// For each folder that is a skill's and holds other skills, the folders of those.
    pub(crate) fn nested(&self) -> FxHashMap<&Path, Vec<PathBuf>> {
        let folders: Vec<_> = self.0.keys().filter_map(|file| Path::new(file).parent()).collect();
        let is_skill: FxHashSet<_> = folders.iter().map(|folder| folder.as_os_str()).collect();
        let mut nested = FxHashMap::<_, Vec<_>>::default();
        for folder in folders {
            let above = folder.ancestors().skip(1);
            for outer in above.filter(|outer| is_skill.contains(outer.as_os_str())) {
                nested.entry(outer).or_default().push(folder.to_owned());
            }
        }
        nested
    }
}
