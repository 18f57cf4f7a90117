//! `skillmap invoke`.

use skillmap_core::Resources;

use crate::context::Context;
use crate::failure::Outcome;
use crate::terminal;

pub(crate) fn run(context: &Context, name: &str, arguments: &[String]) -> Outcome {
    // A whole slash command may arrive as one word.
    let (name, typed_along) =
        name.split_once(' ').filter(|_| name.starts_with('/')).unwrap_or((name, ""));
    let project = context.open()?;
    let (skill, exit) = context.find(&project, name)?;
    let skill = context.with_content(&project, skill)?;
    let arguments = format!("{typed_along} {}", arguments.join(" "));
    let invocation =
        skill.invocation(arguments.trim(), Resources::of(&skill, Some(&project)).as_ref(), None);
    terminal::print(&terminal::safe(&invocation))?;
    Ok(exit)
}
