//! Estimates how many descriptions a client has room for.

use serde::Serialize;
use skillmap_core::model::{RelPath, Skill};

use super::table::{Budget, CLIENTS, Client};

/// What a client writes around each name.
const FRAME: usize = 4;

/// How many descriptions reach a client's model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct Fit {
    /// About this many.
    pub fit: usize,
    /// Of this many that the model may be told of.
    pub of: usize,
}

/// A client that has no room for every description.
#[derive(Clone, Copy, Debug)]
pub struct OverBudget {
    /// The client.
    pub client: &'static Client,
    /// How many it has room for.
    pub descriptions: Fit,
}

impl Budget {
    /// Every name is sent, and descriptions of average length share the room that is left.
    pub(super) fn fit<'a>(self, skills: impl Iterator<Item = &'a Skill>) -> Fit {
        let (mut count, mut names, mut descriptions) = (0, 0, 0);
        for skill in skills.filter(|skill| skill.is_model_invocable()) {
            count += 1;
            names += skill.slash_name().len() + FRAME;
            descriptions += skill.description.chars().count().min(self.each);
        }
        let room = self.total.saturating_sub(names);
        Fit { fit: (count * room / descriptions.max(1)).min(count), of: count }
    }
}

/// The clients that read one of `targets`, and have no room for all of `skills`.
pub(crate) fn over_budget<'a>(
    targets: &[RelPath],
    skills: impl Iterator<Item = &'a Skill> + Clone,
) -> Vec<OverBudget> {
    let readers = CLIENTS.iter().filter(|client| client.reads_any(targets));
    let all = readers.filter_map(|client| {
        Some(OverBudget { client, descriptions: client.budget?.fit(skills.clone()) })
    });
    all.filter(|one| one.descriptions.fit < one.descriptions.of).collect()
}
