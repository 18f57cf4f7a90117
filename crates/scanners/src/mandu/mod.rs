//! The scanners for Mandu's own files: API contracts, database seeds and CLI commands.

mod commands;
mod contracts;
mod seeds;

use skillmap_abi::{Source, path};

pub use self::commands::Commands;
pub use self::contracts::Contracts;
pub use self::seeds::Seeds;

const MANDU_CONFIGS: [&str; 3] = ["mandu.config.ts", "mandu.config.js", "mandu.config.json"];

/// Splits a file's path around the innermost of `homes` that holds it. With the home `spec/seeds`,
/// `apps/web/spec/seeds/a.ts` gives the scope `apps/web` and the rest `a.ts`. A file outside every
/// home gives its usual scope and its file name.
fn scope_of<'a>(file: &Source<'a>, homes: &[&str]) -> (&'a str, &'a str) {
    let found = path::ancestors(path::parent(file.path())).find_map(|folder| {
        let scope = homes.iter().find_map(|home| path::above(folder, home))?;
        Some((scope, path::strip(file.path(), folder)?))
    });
    found.unwrap_or((file.scope(), path::file_name(file.path())))
}
