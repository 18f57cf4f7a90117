//! `--help` with the commands grouped by job, and the reference page, both from the parser.

use std::fmt::Write;

use clap::{Command, CommandFactory, FromArgMatches};

use crate::args::Cli;

const GROUPS: [(&str, &[&str]); 6] = [
    ("See what there is", &["list", "show", "why", "stats", "report", "deps"]),
    ("Get skills to agents", &["clients", "sync", "serve", "catalog", "search", "invoke", "run"]),
    ("Keep them right", &["generate", "check", "diff", "watch", "explain"]),
    ("Start something", &["init", "new"]),
    ("Extend it", &["scanners", "trust", "plugin"]),
    ("For editors and shells", &["schema", "completions"]),
];

/// Parses the command line as [`clap::Parser::parse`] does, with the grouped help.
pub(crate) fn parse_or_exit() -> Cli {
    Cli::from_arg_matches(&grouped().get_matches()).unwrap_or_else(|error| error.exit())
}

fn subcommand<'a>(command: &'a Command, name: &str) -> &'a Command {
    command.find_subcommand(name).expect("a group names only real commands")
}

/// clap can put all commands under one heading only, so the groups go into its template.
fn grouped() -> Command {
    let command = Cli::command();
    let (header, literal) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let mut groups = String::new();
    for (title, names) in GROUPS {
        let _ = writeln!(groups, "{header}{title}:{header:#}");
        for name in names {
            let about = subcommand(&command, name).get_about().cloned().unwrap_or_default();
            let _ = writeln!(groups, "  {literal}{name:<11}{literal:#}  {about}");
        }
        groups.push('\n');
    }
    let template = format!(
        "{{about}}\n\n{{usage-heading}} {{usage}}\n\n{groups}{header}Options:{header:#}\n{{options}}{{after-help}}"
    );
    command.help_template(template)
}

/// The page docs/commands.md.
pub(crate) fn reference() -> String {
    let mut page =
        "# Commands\n\nThis page is what `--help` prints. `skillmap reference` writes it.\n"
            .to_owned();
    let mut add = |heading: String, command: Command| {
        let help = command.term_width(100).render_help().to_string();
        let lines: Vec<_> = help.lines().map(str::trim_end).collect();
        let _ = write!(page, "{heading}\n```text\n{}\n```\n", lines.join("\n").trim_end());
    };
    add(String::new(), grouped());
    // The parser is not built yet, so a command does not repeat the options that all have.
    let all = Cli::command();
    for name in GROUPS.iter().flat_map(|(_, names)| *names) {
        let mut command = subcommand(&all, name)
            .clone()
            .disable_help_flag(true)
            .bin_name(format!("skillmap {name}"));
        let mut words = name.to_string();
        command.build();
        if let Some(inner) = command.find_subcommand("new").cloned() {
            (command, words) = (inner, format!("{name} new"));
        }
        add(format!("\n## {words}\n"), command);
    }
    page
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_command_is_in_one_group() {
        let command = Cli::command();
        let shown = command.get_subcommands().filter(|one| !one.is_hide_set());
        let mut all: Vec<_> = shown.map(Command::get_name).collect();
        let mut grouped: Vec<_> = GROUPS.iter().flat_map(|(_, names)| *names).copied().collect();
        all.sort_unstable();
        grouped.sort_unstable();
        assert_eq!(all, grouped);
    }
}
