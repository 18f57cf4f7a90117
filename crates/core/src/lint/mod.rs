//! The rules that no single scanner can check, the levels that `[lint]` sets, and `--fix`.

mod files;
mod fix;
mod levels;
mod links;
mod names;
mod schemas;

use rayon::prelude::*;

pub use self::fix::{FixReport, apply_fixes};
pub(crate) use self::levels::{apply_levels, check_levels};
use crate::discover::ProjectFiles;
use crate::model::Index;

/// Adds the findings of every rule to a merged index.
pub(crate) fn lint(index: &mut Index, project: ProjectFiles<'_>, locations: &[String]) {
    let losers = index.clashes.par_iter().map(|clash| &clash.loser);
    let all_skills = index.skills.par_iter().chain(losers);
    let mut found: Vec<_> = all_skills.flat_map_iter(|skill| schemas::check(skill)).collect();
    found.extend(names::check(index));
    found.extend(files::withheld_resources(project, &index.skills));
    found.extend(files::ignored_by_user(project, &index.skills));
    found.extend(links::checked_out_as_text(project.root, locations));
    index.diagnostics.extend(found);
    fix::withdraw_from_read_only(project.root, &mut index.diagnostics);
}
