//! `skillmap generate`.

use skillmap_workspace::text::count;
use skillmap_workspace::{Changes, Context, OutputSummary};

use crate::args::Generate;
use crate::commands::scanning;
use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;
use crate::terminal;
use crate::terminal::{GOOD, safe_line};

pub(crate) fn run(context: &Context, args: &Generate) -> Outcome {
    let (workspace, timestamp) = (context.open()?, args.timestamp.as_deref());
    if args.stdout {
        let printed = scanning(|| workspace.write_manifest(&mut terminal::data(), timestamp))?;
        losses::print(printed.index.diagnostics());
        return Ok(Exit::Done);
    }
    let scanned = scanning(|| {
        if args.check { workspace.compare_output() } else { workspace.generate(timestamp) }
    })?;
    let output = &scanned.value;
    losses::print(scanned.index.diagnostics());
    if args.check && !output.diagnostics.is_empty() {
        // The last line gives the one next step for all of them.
        terminal::prose(
            &output
                .diagnostics
                .iter()
                .map(losses::render_without_help)
                .collect::<Vec<_>>()
                .join("\n"),
        );
        let message = "the output is stale; run `skillmap generate`";
        return Err(Failure::Message(Exit::Findings, message.into()));
    }
    for note in &output.diagnostics {
        terminal::prose(&losses::render(note));
    }
    terminal::print(&summary(output))?;
    Ok(Exit::Done)
}

pub(crate) fn summary(output: &OutputSummary) -> String {
    let OutputSummary { skills, generated, kept, changes, .. } = *output;
    let verb = if changes == Changes::default() { "Up to date:" } else { "Wrote" };
    let mut line = format!(
        "{GOOD}{verb}{GOOD:#} {} with {}",
        safe_line(&output.manifest_path),
        count(skills, "skill")
    );
    if generated > 0 {
        line += &format!(" ({} static, {generated} generated)", skills - generated);
    }
    if kept > 0 {
        line += &format!(", and {kept} kept from outside this checkout");
    }
    if changes.removed > 0 {
        line += &format!("; removed {}", count(changes.removed, "old file"));
    }
    line + "\n"
}
