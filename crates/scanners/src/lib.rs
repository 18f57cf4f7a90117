//! skillmap's bundled scanners. Each uses only the SDK, as a plugin does.

mod commands;
mod contracts;
mod eval;
mod limits;
mod schema;
mod seeds;
mod skill_md;
mod typescript;

use skillmap_abi::{Factory, Source, path};

pub use self::commands::Commands;
pub use self::contracts::Contracts;
pub use self::seeds::Seeds;
pub use self::skill_md::SkillMd;
pub use self::typescript::TypeScript;

/// Every bundled scanner.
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
