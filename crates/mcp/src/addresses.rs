//! The `skill://` URI of each skill's folder.

use std::collections::HashMap;
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use skillmap_workspace::abi::path;
use skillmap_workspace::uri::encode_path;
use skillmap_workspace::{Audience, Kind, Skill, SkillId, Snapshot};

use crate::Settings;
use crate::skill_tools::SkillTools;

/// A snapshot, with the URIs of its skills worked out on first use.
pub(crate) struct Served {
    snapshot: Arc<Snapshot>,
    pub(crate) tools: SkillTools,
    addresses: OnceLock<Addresses>,
    catalog: OnceLock<String>,
}

#[derive(Default)]
pub(crate) struct Addresses {
    by_id: HashMap<SkillId, String>,
    pub(crate) by_uri: HashMap<String, Arc<Skill>>,
    pub(crate) longest_uri: usize,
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

impl Addresses {
    /// The URI is `skill://<scope>/<local id>`, and must end in the skill's declared name.
    fn add(&mut self, skill: &Arc<Skill>) {
        let name = skill.display_name();
        let own = path::child(skill.scope(), skill.local_id());
        let above = if name == skill.slash_name() { path::parent(&own) } else { &own };
        let name = name.replace(['/', '.'], "-");
        let uri_below =
            |above: &str| format!("skill://{}", encode_path(&path::child(above, &name)));

        // The ids `a:b` and `a/b` have one path, so the second gets `a/~2/b`.
        let mut uri = uri_below(above);
        let mut number = 1;
        while self.by_uri.contains_key(&uri) {
            number += 1;
            uri = uri_below(&path::child(above, &format!("~{number}")));
        }
        self.longest_uri = self.longest_uri.max(uri.len());
        self.by_id.insert(skill.id().clone(), uri.clone());
        self.by_uri.insert(uri, skill.clone());
    }
}
