//! `skillmap invoke`.

use skillmap_workspace::Context;

use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal;

pub(crate) fn run(context: &Context, name: &str, arguments: &[String]) -> Outcome {
    let found = scanning(|| context.open()?.invoke(name, arguments))?;
    losses::print(&found.diagnostics);
    terminal::print(&terminal::safe(&found.value))?;
    Ok(Exit::after(&found.index))
}
