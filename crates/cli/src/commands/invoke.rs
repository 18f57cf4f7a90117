//! `skillmap invoke`.

use skillmap_core::{Arguments, Resources};

use crate::context::Context;
use crate::failure::{Exit, Failure, Outcome};
use crate::terminal;

pub(crate) fn run(context: &Context, name: &str, arguments: &[String]) -> Outcome {
    // A whole slash command may arrive as one word.
    let (name, typed_along) =
        name.split_once(' ').filter(|_| name.starts_with('/')).unwrap_or((name, ""));
    let project = context.open()?;
    let (skill, exit) = context.find(&project, name)?;
    if name.starts_with('/') && !skill.is_user_invocable() {
        let message =
            format!("`{}` is no command, since it has `user-invocable: false`", skill.id());
        return Err(Failure::Message(Exit::Findings, message));
    }
    let skill = context.with_content(&project, skill)?;
    let arguments = match typed_along {
        "" => Arguments::from_words(arguments),
        _ => Arguments::from_text(format!("{typed_along} {}", arguments.join(" ")).trim()),
    };
    let resources = Resources::of(&skill, Some(&project));
    let invocation = skill.invocation(&arguments, resources.as_ref(), None, Some(&project.root));
    terminal::print(&terminal::safe(&invocation))?;
    Ok(exit)
}
