//! The `skill://` URI of each skill's folder.

use std::collections::HashMap;
use std::sync::Arc;

use skillmap_workspace::abi::path;
use skillmap_workspace::uri::encode_path;
use skillmap_workspace::{Skill, SkillId};

#[derive(Default)]
pub(crate) struct Addresses {
    pub(crate) by_id: HashMap<SkillId, String>,
    pub(crate) by_uri: HashMap<String, Arc<Skill>>,
    pub(crate) longest_uri: usize,
}

impl Addresses {
    /// The URI is `skill://<scope>/<local id>`, and must end in the skill's declared name.
    pub(crate) fn add(&mut self, skill: &Arc<Skill>) {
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
