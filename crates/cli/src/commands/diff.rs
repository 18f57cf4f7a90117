//! `skillmap diff`.

use clap::ValueEnum;
use skillmap_workspace::{Context, Diff, Scanned};

use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal::{self, BOLD};

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    Text,
    Markdown,
    Json,
}

pub(crate) fn run(context: &Context, reference: &str, format: Format) -> Outcome {
    let scanned = scanning(|| context.open()?.diff(reference))?;
    let Scanned { value: diff, index } = &*scanned;
    match format {
        Format::Json => terminal::print_json(diff)?,
        Format::Text | Format::Markdown => terminal::print(&render(diff, format))?,
    }
    losses::print(index.diagnostics());
    Ok(Exit::after(index))
}

fn render(diff: &Diff, format: Format) -> String {
    let mut out = String::new();
    for (title, lines) in sections(diff, format) {
        if lines.is_empty() {
            continue;
        }
        if format == Format::Markdown {
            out += &format!("### {title}\n\n- {}\n\n", lines.join("\n- "));
        } else {
            out += &format!("{BOLD}{title}{BOLD:#}\n  {}\n\n", lines.join("\n  "));
        }
    }
    if out.is_empty() {
        out += "No skill changed.\n";
    }
    let (before, after) = (diff.catalog_tokens.before, diff.catalog_tokens.after);
    let change = after as i64 - before as i64;
    out + &format!("Catalog: about {after} tokens ({change:+}).\n")
}

/// What a reviewer must act on comes first.
fn sections(diff: &Diff, format: Format) -> [(&'static str, Vec<String>); 10] {
    let quote = |text: &str| quoted(text, format);
    let [mut tools, mut commands, mut breaking, mut changed] = [const { Vec::new() }; 4];
    let about = |id: &str, text: &str| format!("{}: {}", quote(id), quote(text));
    for skill in &diff.added {
        tools.extend(skill.tools.iter().map(|tool| about(&skill.id, tool)));
        commands.extend(skill.commands.iter().map(|command| about(&skill.id, command)));
    }
    for skill in &diff.changed {
        tools.extend(skill.tools.iter().map(|tool| about(&skill.id, tool)));
        commands.extend(skill.commands.iter().map(|command| about(&skill.id, command)));
        breaking.extend(skill.breaking.iter().map(|reason| about(&skill.id, reason)));
        let mut parts: Vec<_> = skill.fields.iter().map(|&field| field.to_owned()).collect();
        parts.extend(skill.files.iter().map(|file| quote(file)));
        changed.push(format!("{}: {}", quote(&skill.id), parts.join(", ")));
    }
    let risks = diff
        .risks
        .iter()
        .map(|risk| format!("{} ({})", about(&risk.location(), &risk.message), risk.rule.name));
    let renamed =
        diff.renamed.iter().map(|skill| format!("{} → {}", quote(&skill.from), quote(&skill.id)));
    [
        ("New risks", risks.collect()),
        ("Newly granted tools", tools),
        ("New commands that run unasked", commands),
        ("Breaking changes", breaking),
        (
            "Cited paths that are gone",
            diff.stale_paths.iter().map(|stale| about(&stale.id, &stale.path)).collect(),
        ),
        ("Added", diff.added.iter().map(|skill| quote(&skill.id)).collect()),
        ("Removed", diff.removed.iter().map(|skill| quote(&skill.id)).collect()),
        ("Renamed", renamed.collect()),
        ("Changed", changed),
        ("Notes", diff.notes.iter().map(|note| quote(note)).collect()),
    ]
}

/// Users' text on one line. In Markdown it is a code span, where no link, tag or mention acts.
fn quoted(text: &str, format: Format) -> String {
    let text = terminal::safe_line(text);
    if format != Format::Markdown {
        return text.into();
    }
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest + 1);
    let space = if longest > 0 || text.is_empty() { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}
