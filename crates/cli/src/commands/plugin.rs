//! `skillmap plugin new`.

use std::path::Path;

use serde_json::Value;
use skillmap_core::Project;
use skillmap_scanners::BUNDLED;

use super::new::{check_name, create};
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::{self, GOOD};

pub(crate) fn new(name: &str, sdk: Option<&str>) -> Outcome {
    // The name becomes a crate's, which may have `_` and cannot start with a digit.
    check_name(&name.replace('_', "-"))?;
    if name.starts_with(|c: char| c.is_ascii_digit()) {
        return Err(Failure::usage("a plugin's name must start with a letter"));
    }
    if Project::empty(BUNDLED).scanners.iter().any(|bundled| *bundled.name == *name) {
        return Err(Failure::usage(format!(
            "a plugin called `{name}` would replace the bundled scanner; choose another name"
        )));
    }
    let folder = Path::new(name);
    if folder.symlink_metadata().is_ok() {
        return Err(Failure::usage(format!("`{name}` exists already, and was left as it is")));
    }
    let dependency = match sdk {
        None => "path = \"sdk\"".to_owned(),
        Some(url) if url.contains("://") => format!("git = {}", Value::from(url)),
        Some(checkout) => {
            let found = dunce::canonicalize(Path::new(checkout).join("crates/core/abi"));
            let found = found.map_err(|_| {
                Failure::usage(format!("--sdk: `{checkout}` is not a checkout of skillmap"))
            })?;
            format!("path = {}", Value::from(found.to_string_lossy()))
        }
    };
    for (file, template) in [
        ("Cargo.toml", include_str!("../templates/plugin.toml.in")),
        ("src/lib.rs", include_str!("../templates/plugin.rs.in")),
        (".gitignore", "/target\n"),
    ] {
        create(
            &folder.join(file),
            template.replace("{{name}}", name).replace("{{sdk}}", &dependency).as_bytes(),
        )?;
    }
    for (file, contents) in skillmap_abi::sources().filter(|_| sdk.is_none()) {
        create(&folder.join("sdk").join(file), contents)?;
    }
    terminal::print(&format!(
        "{GOOD}Wrote{GOOD:#} {name}/src/lib.rs. Test and build it:\n\n    \
         cd {name} && cargo test && cargo build --release\n\n\
         Add this to skills.toml, with the path from the root, then run `skillmap trust`:\n\n    \
         [scanners.{name}]\n    library = \"{name}/target/release/{}\"\n",
        name.replace('-', "_"),
    ))?;
    Ok(Exit::Done)
}
