//! skillmap's bundled scanners, and the API for people who build agents.
//!
//! ```
//! use skillmap_scanners::{Origin, find_skill_by_name, format_skill_catalog, format_skill_invocation, load_skills};
//!
//! # let home = tempfile::tempdir()?;
//! # let (project, user) = (home.path().join("skills"), home.path().join("missing"));
//! # std::fs::create_dir_all(project.join("deploy"))?;
//! # std::fs::write(project.join("deploy/SKILL.md"), "---\ndescription: Ship it.\n---\nTag $ARGUMENTS.")?;
//! let loaded = load_skills([(project, Origin::Project), (user, Origin::User)]);
//! for diagnostic in &loaded.diagnostics {
//!     eprintln!("{diagnostic}");
//! }
//! let system_prompt = format_skill_catalog(&loaded.skills, &Default::default());
//! let skill = find_skill_by_name(&loaded.skills, "/skill:deploy", "")?;
//! let message = format_skill_invocation(skill, "v2");
//! assert!(system_prompt.contains("Ship it.") && message.contains("Tag v2."));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod commands;
mod contracts;
mod eval;
mod limits;
mod load;
mod schema;
mod seeds;
mod skill_md;
mod typescript;

use skillmap_abi::{Factory, Source, path};
pub use skillmap_core::{
    CatalogFormat, CatalogOptions, Diagnostic, Index, LookupError, Origin, Skill,
    find_skill_by_name, format_skill_catalog, format_skill_invocation,
};

pub use self::commands::Commands;
pub use self::contracts::Contracts;
pub use self::load::{SkillDirs, load_skills};
pub use self::seeds::Seeds;
pub use self::skill_md::SkillMd;
pub use self::typescript::TypeScript;

/// Every bundled scanner, for [`Project::open`](skillmap_core::Project::open).
pub const BUNDLED: &[Factory] = &[
    Factory::of::<TypeScript>(),
    Factory::of::<SkillMd>(),
    Factory::of::<Contracts>(),
    Factory::of::<Seeds>(),
    Factory::of::<Commands>(),
];

const MANDU_CONFIGS: [&str; 3] = ["mandu.config.ts", "mandu.config.js", "mandu.config.json"];

/// The folder above the innermost of `homes` that holds `file`, and the path below that home. A
/// file in none of them has its usual scope and its name.
fn scope_of<'a>(file: &Source<'a>, homes: &[&str]) -> (&'a str, &'a str) {
    let found = path::ancestors(path::parent(file.path())).find_map(|folder| {
        let scope = homes.iter().find_map(|home| path::above(folder, home))?;
        Some((scope, path::strip(file.path(), folder)?))
    });
    found.unwrap_or((file.scope(), path::file_name(file.path())))
}
