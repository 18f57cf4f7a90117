//! Renames skills whose ids are not their authors' to change, as when two OpenAPI documents in one
//! package both have the operation `listItems`.

use std::sync::Arc;

use crate::model::Skill;

/// `skills` must be sorted by id and rank. Says whether any was renamed.
pub(super) fn rename(skills: &mut [Arc<Skill>]) -> bool {
    let mut has_renamed = false;
    for rivals in skills.chunk_by_mut(|a, b| a.id == b.id && a.rank == b.rank) {
        // The plain id must not come to mean another request, so it stays only if they all agree.
        let keeping = usize::from(
            rivals[1..]
                .iter()
                .all(|rival| rival.kind == rivals[0].kind && rival.input == rivals[0].input),
        );
        for rival in &mut rivals[keeping..] {
            if let Some(renamed) = rival.under_other_id() {
                *rival = renamed.into();
                has_renamed = true;
            }
        }
    }
    has_renamed
}
