//! A snapshot with what is derived from it: its tools, URIs and catalog.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use skillmap_workspace::abi::path;
use skillmap_workspace::uri::encode_path;
use skillmap_workspace::{Audience, Kind, Skill, Snapshot};

use crate::Settings;
use crate::addresses::Addresses;
use crate::skill_tools::SkillTools;

/// The URIs and the catalog are worked out on first use.
pub(crate) struct Served {
    snapshot: Arc<Snapshot>,
    pub(crate) tools: SkillTools,
    addresses: OnceLock<Addresses>,
    catalog: OnceLock<String>,
}

impl Served {
    pub(crate) fn new(snapshot: Arc<Snapshot>, settings: &Settings) -> Self {
        Self {
            tools: SkillTools::new(&snapshot, settings),
            snapshot,
            addresses: OnceLock::new(),
            catalog: OnceLock::new(),
        }
    }

    /// `lead` and then the catalog, within the 2,000 bytes that clients keep. `lead` may take 200.
    pub(crate) fn with_catalog(&self, lead: &str) -> String {
        let catalog =
            self.catalog.get_or_init(|| self.snapshot.catalog(1790, "Use search_skills."));
        format!("{lead}\n\n{catalog}").trim_end().to_owned()
    }

    pub(crate) fn addresses(&self) -> &Addresses {
        self.addresses.get_or_init(|| {
            let mut addresses = Addresses::default();
            let skills = self.skills(Audience::Model).iter();
            skills
                .filter(|skill| skill.kind == Kind::Instructions)
                .for_each(|skill| addresses.add(skill));
            addresses
        })
    }

    /// The URI of one of a skill's files.
    pub(crate) fn uri_of(&self, skill: &Skill, file: &str) -> Option<String> {
        Some(path::child(self.addresses().by_id.get(skill.id())?, &encode_path(file)))
    }
}

impl Deref for Served {
    type Target = Snapshot;

    fn deref(&self) -> &Snapshot {
        &self.snapshot
    }
}
