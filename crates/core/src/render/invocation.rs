//! Renders one skill in full for an agent.

use std::fmt::Write;
use std::path::Path;

use super::arguments::{self, Arguments};
use crate::discover::Resources;
use crate::model::{FullSkill, Skill, limits, text};

/// What a skill is rendered with.
#[derive(Clone, Default)]
pub struct Invocation<'a> {
    /// They fill placeholders such as `$ARGUMENTS`, or else are appended as `User: <arguments>`.
    pub arguments: Arguments,
    /// They are listed, and not read.
    pub resources: Option<&'a Resources>,
    /// Tells the agent how to call a callable skill. The default is a `skillmap run` line.
    pub how_to_call: Option<&'a str>,
    /// Fills `${CLAUDE_PROJECT_DIR}`.
    pub project_root: Option<&'a Path>,
}

impl FullSkill {
    /// The instructions, base folder, metadata and resources, and a callable skill's schemas.
    pub fn render(&self, invocation: &Invocation<'_>) -> String {
        let Invocation { ref arguments, resources, how_to_call, project_root } = *invocation;
        let mut out = format!("# Skill: {}\n\n{}\n\n", self.id(), self.summary());
        let folder = self.base_dir();
        if !folder.as_os_str().is_empty() {
            let _ = writeln!(out, "Base folder: {} (relative paths start here)", folder.display());
        }
        let content = self.content().trim_matches('\n');
        let project = project_root.map(Path::to_string_lossy);
        let filled = arguments::fill(self, content, arguments, project.as_deref());
        if !content.is_empty() {
            let _ = writeln!(out, "\n{}", filled.text);
        }
        out += &self.call_sections(how_to_call);
        section(
            &mut out,
            "Metadata",
            self.metadata_lines().map(|(label, value)| format!("{label}: {value}")),
        );
        if let Some((files, has_more)) =
            resources.map(|resources| resources.files(limits::RESOURCES_IN_INVOCATION))
        {
            let more = has_more.then(|| "(and more, in the base folder)".to_owned());
            section(
                &mut out,
                "Resources (not loaded; read them when needed)",
                files.into_iter().chain(more),
            );
        }
        if !arguments.text.is_empty() && !filled.took_arguments {
            let _ = writeln!(out, "\nUser: {}", arguments.text);
        }
        out
    }
}

impl Skill {
    /// How to call it, and its schemas, as Markdown. Instructions have none of that.
    pub fn call_sections(&self, how_to_call: Option<&str>) -> String {
        if !self.kind.is_callable() {
            return String::new();
        }
        let how_to_call = how_to_call.map_or_else(|| self.run_command(), str::to_owned);
        let mut out = format!("\n## How to call it\n\n{how_to_call}\n");
        if let Some(input) = &self.input {
            let _ = writeln!(out, "\n## Input (JSON Schema)\n\n{}", input.as_str());
        }
        if let Some(caveat) = self.input_caveat() {
            let _ = writeln!(out, "\n{caveat}");
        }
        if let Some(output) = &self.output {
            let _ = writeln!(out, "\n## Output (JSON Schema)\n\n{}", output.as_str());
        }
        out
    }

    /// The shell command that calls it, with a placeholder for the input.
    pub fn run_command(&self) -> String {
        // A root skill's bare id would mean a namesake in the package where the agent works.
        let exact = format!("{}:{}", self.scope(), self.local_id());
        format!("skillmap run {} --input '<JSON>'", shell_word(&exact))
    }

    /// What an agent must know if the schema of the input is not the whole truth.
    pub fn input_caveat(&self) -> Option<String> {
        self.is_input_partial().then(|| {
            format!(
                "Part of the input's schema is unknown, so a call that matches it may still be \
                 refused. The error then names each field. The full rules are in {}.",
                self.from()
            )
        })
    }

    /// Logician's fields that are set, each with a label.
    pub fn metadata_lines(&self) -> impl Iterator<Item = (&'static str, String)> {
        let metadata = self.metadata();
        let fields = [
            ("Arguments", metadata.argument_hint.as_slice()),
            ("Model", metadata.model.as_slice()),
            ("Allowed tools", &metadata.allowed_tools),
            ("Aliases", &metadata.aliases),
            ("Triggers", &metadata.triggers),
            ("Example queries", &metadata.example_queries),
            ("When not to use", &metadata.when_not_to_use),
            ("Entry criteria", &metadata.entry_criteria),
            ("Preferred sequence", &metadata.preferred_sequence),
            ("Decision rules", &metadata.decision_rules),
            ("Failure recovery", &metadata.failure_recovery),
            ("Exit criteria", &metadata.exit_criteria),
            ("Anti-patterns", &metadata.anti_patterns),
            ("Next skills", &metadata.next_skills),
        ];
        fields
            .into_iter()
            .filter(|(_, values)| !values.is_empty())
            .map(|(label, values)| (label, text::one_line(&values.join("; "))))
    }
}

fn section(out: &mut String, title: &str, items: impl Iterator<Item = String>) {
    let list: String = items.map(|item| format!("- {}\n", item.replace('\n', "\\n"))).collect();
    if !list.is_empty() {
        let _ = write!(out, "\n## {title}\n\n{list}");
    }
}

/// A scope is any folder name, and an agent will paste this into a shell.
fn shell_word(word: &str) -> String {
    let is_plain = word.chars().all(|c| c.is_alphanumeric() || "-_./:@+".contains(c));
    if is_plain { word.to_owned() } else { format!("'{}'", word.replace('\'', "'\\''")) }
}
