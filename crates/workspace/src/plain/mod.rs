//! Logician's API on plain data, for hosts in other languages.

mod diagnostic;
mod load;

use std::sync::Arc;

use rayon::prelude::*;
use skillmap_abi::path;
use skillmap_core::model::{FullSkill, WordFilter};
pub use skillmap_core::model::{PlainSkill, PlainSource};
use skillmap_core::query::{Hit, Searcher, best_matches};
use skillmap_core::render::{CatalogOptions, format_skill_catalog};

pub use self::diagnostic::PlainDiagnostic;
pub use self::load::{Loaded, SourceDir, load};
use crate::format_skill_invocation;

fn to_skills(skills: impl IntoIterator<Item = PlainSkill>) -> Vec<FullSkill> {
    skills.into_iter().map(PlainSkill::into_skill).collect()
}

/// The position of the skill that `query` names. Of several that answer equally well it is the first.
pub fn find(skills: &[PlainSkill], query: &str) -> Option<usize> {
    let converted = to_skills(skills.iter().cloned());
    if let Some(&best) = best_matches(&converted, query, "").first() {
        return converted.element_offset(best);
    }
    // Logician takes `file ops` and `file-ops` for the same name.
    let slug = path::slug(query);
    let answers = |skill: &PlainSkill| {
        let names = [&skill.name, &skill.display_name, &skill.slash_name];
        names.into_iter().chain(&skill.metadata.aliases).any(|name| path::slug(name) == slug)
    };
    if slug.is_empty() { None } else { skills.iter().position(answers) }
}

/// Names and descriptions for a system prompt. The default budget is that of [`CatalogOptions`].
pub fn catalog(skills: Vec<PlainSkill>, max_chars: Option<usize>) -> String {
    let defaults = CatalogOptions::default();
    let options = CatalogOptions {
        max_chars: max_chars.unwrap_or(defaults.max_chars),
        has_locations: skills.iter().all(|skill| !skill.file_path.is_empty()),
        how_to_search: "Ask for a skill by its name, or search for one.",
        ..defaults
    };
    format_skill_catalog(&to_skills(skills), &options)
}

/// A skill's instructions, metadata and resources, with `arguments` filled in or appended.
pub fn invocation(skill: PlainSkill, arguments: &str) -> String {
    format_skill_invocation(&skill.into_skill(), arguments)
}

/// The `limit` skills that suit a task best, each with its position in `skills`.
pub fn search(skills: Vec<PlainSkill>, query: &str, limit: usize) -> Vec<(usize, Hit)> {
    let filter = WordFilter::for_query(query);
    let skills: Vec<_> =
        skills.into_par_iter().map(|skill| skill.into_searchable(&filter)).collect();
    let with_position =
        |hit: Hit| Some((skills.iter().position(|skill| Arc::ptr_eq(skill, &hit.skill))?, hit));
    Searcher::new(&skills).search(query, limit, "").into_iter().filter_map(with_position).collect()
}
