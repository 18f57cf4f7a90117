//! `skillmap trust`. It reads each library and opens none.

use std::io::{self, Write};

use skillmap_workspace::Context;

use crate::failure::{Exit, Failure, Outcome};
use crate::terminal;
use crate::terminal::{BOLD, GOOD, safe_line};

pub(crate) fn run(context: &Context, is_agreed: bool, is_revoked: bool) -> Outcome {
    if is_revoked {
        context.revoke_trust()?;
        terminal::print(&format!("{GOOD}Revoked{GOOD:#} trust in this project's plugins\n"))?;
        return Ok(Exit::Done);
    }
    let plugins = context.plugin_files()?;
    if plugins.is_empty() {
        terminal::note("skills.toml names no plugin that needs trust.");
        return Ok(Exit::Done);
    }
    for plugin in &plugins {
        terminal::print(&format!(
            "{BOLD}{}{BOLD:#}\n  {}\n  SHA-256 {}\n",
            safe_line(&plugin.scanner),
            safe_line(&plugin.path.to_string_lossy()),
            plugin.sha256,
        ))?;
    }
    if !is_agreed && !ask()? {
        return Err(Failure::Message(
            Exit::Findings,
            "nothing was trusted; `--yes` answers in a script".into(),
        ));
    }
    context.trust(plugins)?;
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
