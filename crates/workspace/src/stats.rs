//! What skills cost an agent, in estimated tokens.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::AddAssign;
use std::path::Path;

use rayon::prelude::*;
use skillmap_abi::text::estimate_tokens;
use skillmap_core::FullIndex;
use skillmap_core::model::{FullSkill, Json, SkillId};

use crate::{Result, Scanned, Workspace};

const HEAVIEST: usize = 5;

/// The cost of some skills.
#[derive(Clone, Copy, Debug, Default)]
pub struct Weight {
    /// How many skills there are.
    pub skills: usize,
    /// The tokens that their names and descriptions take in every prompt.
    pub catalog: usize,
    /// The tokens that are loaded when they are used.
    pub body: usize,
}

/// The cost of a project's skills.
#[derive(Debug, Default)]
pub struct Stats {
    /// All skills together.
    pub total: Weight,
    /// By scope. The root's is `""`.
    pub scopes: BTreeMap<String, Weight>,
    /// The few skills with the largest bodies, the largest first.
    pub heaviest: Vec<(SkillId, Weight)>,
}

impl Weight {
    pub(crate) fn of(skill: &FullSkill) -> Self {
        let schemas = [&skill.input, &skill.output].into_iter().flatten().map(Json::as_str);
        let body = schemas.chain([skill.content()]).map(estimate_tokens).sum();
        Self { skills: 1, catalog: catalog_tokens(skill), body }
    }
}

/// What a skill's entry in the catalog takes.
pub(crate) fn catalog_tokens(skill: &FullSkill) -> usize {
    if !skill.is_model_invocable() {
        return 0;
    }
    estimate_tokens(skill.id()) + estimate_tokens(&skill.summary())
}

impl AddAssign for Weight {
    fn add_assign(&mut self, other: Self) {
        self.skills += other.skills;
        self.catalog += other.catalog;
        self.body += other.body;
    }
}

impl Workspace {
    /// The estimated tokens of the skills that agents see.
    pub fn stats(&self, scope: Option<&Path>) -> Result<Scanned<Stats>> {
        let FullIndex { skills, index } =
            self.project.scan_in_full(&self.context.scoped_view(scope)?);
        let mut weighed: Vec<_> =
            skills.par_iter().map(|skill| (skill, Weight::of(skill))).collect();
        let mut stats = Stats::default();
        for &(skill, weight) in &weighed {
            stats.total += weight;
            *stats.scopes.entry(skill.scope().to_owned()).or_default() += weight;
        }
        weighed.sort_by_key(|(_, weight)| Reverse(weight.body));
        let heaviest = weighed.into_iter().take(HEAVIEST);
        stats.heaviest = heaviest.map(|(skill, weight)| (skill.id().clone(), weight)).collect();
        Ok(Scanned { value: stats, index })
    }
}
