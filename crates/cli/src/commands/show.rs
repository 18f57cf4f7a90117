//! `skillmap show`.

use serde_json::{Value, json};
use skillmap_workspace::{Context, FullSkill, Kind, OpenSkill, Powers, limits};

use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal;
use crate::terminal::{BOLD, DIM, NAME, safe, safe_line};

pub(crate) fn run(context: &Context, name: &str, as_json: bool) -> Outcome {
    let found = scanning(|| context.open()?.find(name))?;
    losses::print(&found.diagnostics);
    let OpenSkill { skill, resources, .. } = &found.value;
    let exit = Exit::after(&found.index);
    let limit = if as_json { limits::RESOURCES } else { limits::RESOURCES_IN_INVOCATION };
    let (mut files, has_more) =
        resources.as_ref().map(|resources| resources.files(limit)).unwrap_or_default();
    files.sort();
    if !as_json {
        files.extend(has_more.then(|| "…".into()));
        terminal::print(&describe(skill, &files))?;
        return Ok(exit);
    }
    let mut shown = json!(skill.listed());
    shown["content"] = skill.content().into();
    shown["filePath"] = skill.file_path().to_string_lossy().into();
    shown["baseDir"] = skill.base_dir().to_string_lossy().into();
    shown["powers"] = json!(Powers::of(skill, &files));
    shown["resources"] = files.into();
    if has_more {
        shown["resourcesTruncated"] = Value::Bool(true);
        terminal::note(&format!("too_large: only the first {limit} resources are listed"));
    }
    terminal::print_json(&shown)?;
    Ok(exit)
}

fn describe(skill: &FullSkill, resources: &[String]) -> String {
    let mut out = format!(
        "{BOLD}{NAME}{}{NAME:#}\n{}\n\n",
        safe_line(skill.id()),
        terminal::wrapped(&skill.description, "")
    );
    let kind = format!(
        "{}, from scanner {} ({})",
        skill.kind.as_str(),
        skill.scanner,
        skill.origin().as_str()
    );
    let mut facts = vec![("Kind", kind), ("File", skill.from().into_owned())];
    if skill.kind.is_generated() {
        facts.push(("Module", skill.path().into_owned()));
    }
    if let Kind::Http(http) = &skill.kind {
        facts.push((
            "Request",
            format!("{} {}", http.method, http.url.as_deref().unwrap_or("(no URL)")),
        ));
    }
    if !skill.is_model_invocable() {
        facts.push(("Invoked by", "people only".into()));
    }
    facts.extend(skill.metadata_lines());
    let Powers { on_load, hooks, scripts, .. } = Powers::of(skill, resources);
    let lists = [
        ("Runs on load", &*on_load),
        ("Hooks run", &hooks),
        ("Scripts", &scripts),
        ("Resources", resources),
    ];
    for (title, items) in lists {
        let labels = std::iter::once(title).chain(std::iter::repeat(""));
        facts.extend(labels.zip(items.iter().cloned()));
    }
    let width = facts.iter().map(|(label, _)| label.len()).max().unwrap_or(0);
    for (label, value) in facts {
        out += &format!("{DIM}{label:width$}{DIM:#}  {}\n", safe_line(&value));
    }
    for (title, schema) in [("Input", &skill.input), ("Output", &skill.output)] {
        out.extend(schema.iter().map(|schema| {
            format!("\n{BOLD}{title}{BOLD:#}\n{}\n", safe(&format!("{:#}", schema.to_value())))
        }));
    }
    let content = skill.content().trim();
    if !content.is_empty() {
        out += &format!("\n{}\n", safe(content));
    }
    out
}
