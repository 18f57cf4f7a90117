//! `skillmap trust`. It reads each library and opens none.

use std::io::{self, Write};

use skillmap_core::config::Config;
use skillmap_core::plugin::{Library, Records};

use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::{self, BOLD, GOOD, safe_line};
use crate::user::trust_file;

pub(crate) fn run(context: &Context, is_agreed: bool, is_revoked: bool) -> Outcome {
    let config = Config::load(&context.root).map_err(|fault| context.fail(Exit::Usage, fault))?;
    let libraries = Library::all(&context.root, &config);
    let file = trust_file().ok_or_else(|| {
        Failure::usage("there is no home folder to record trust in; use --allow-plugins")
    })?;
    let unwritable = |error| {
        Failure::Message(Exit::Incomplete, format!("cannot update {}: {error}", file.display()))
    };
    if is_revoked {
        let is_this_projects = |path: &std::path::Path| {
            path.starts_with(&context.root) || libraries.iter().any(|library| library.path == path)
        };
        Records::update(&file, |records| {
            records.libraries.retain(|path, _| !is_this_projects(path))
        })
        .map_err(unwritable)?;
        terminal::print(&format!("{GOOD}Revoked{GOOD:#} trust in this project's plugins\n"))?;
        return Ok(Exit::Done);
    }
    if libraries.is_empty() {
        terminal::note("skills.toml names no plugin, so there is nothing to trust.");
        return Ok(Exit::Done);
    }
    let mut hashes = Vec::new();
    for library in &libraries {
        let path = library.path.to_string_lossy();
        let unreadable = |error| {
            Failure::Message(
                Exit::Incomplete,
                format!("cannot read {path}: {error}; build it, or correct `library`"),
            )
        };
        let hash = library.sha256().map_err(unreadable)?;
        terminal::print(&format!(
            "{BOLD}{}{BOLD:#}\n  {}\n  SHA-256 {hash}\n",
            safe_line(&library.scanner),
            safe_line(&path)
        ))?;
        hashes.push((library.path.clone(), hash));
    }
    if !is_agreed && !ask()? {
        return Err(Failure::Message(
            Exit::Findings,
            "nothing was trusted; `--yes` answers in a script".into(),
        ));
    }
    Records::update(&file, |records| records.libraries.extend(hashes)).map_err(unwritable)?;
    terminal::print(&format!("{GOOD}Trusted{GOOD:#} until a library changes\n"))?;
    Ok(Exit::Done)
}

fn ask() -> io::Result<bool> {
    write!(
        io::stderr(),
        "A plugin is native code that runs with your rights. Trust these? [y/N] "
    )?;
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
