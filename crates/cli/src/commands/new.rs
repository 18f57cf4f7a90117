//! `skillmap init` and `skillmap new`. Neither overwrites.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use skillmap_core::abi::path;
use skillmap_core::config::FILE_NAME;
use skillmap_core::text::count;

use crate::context::{Context, scan};
use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;
use crate::terminal::{self, GOOD, safe_line};

pub(crate) fn init(context: &Context) -> Outcome {
    create(&context.root.join(FILE_NAME), include_bytes!("../templates/skills.toml.in"))?;
    let index = scan(&context.open()?, &context.project_view()?);
    let mut by_scanner = BTreeMap::<&str, usize>::new();
    index.skills.iter().for_each(|skill| *by_scanner.entry(&skill.scanner).or_default() += 1);
    let lines: String =
        by_scanner.iter().map(|(scanner, skills)| format!("{skills:>6}  {scanner}\n")).collect();
    let next = if index.skills.is_empty() { "skillmap new NAME" } else { "skillmap generate" };
    let file = context.root.join(FILE_NAME);
    terminal::print(&format!(
        "{GOOD}Wrote{GOOD:#} {}\nFound {}\n{lines}Next: {next}\n",
        safe_line(&file.strip_prefix(&context.working_folder).unwrap_or(&file).to_string_lossy()),
        count(index.skills.len(), "skill"),
    ))?;
    losses::print(&index.diagnostics);
    Ok(Exit::after(index))
}

pub(crate) fn skill(context: &Context, name: &str, is_typescript: bool) -> Outcome {
    check_name(name)?;
    let (project, request, here) = (context.open()?, context.project_view()?, context.here());
    let index = scan(&project, &request);
    let neighbours = |scope: &str| {
        index.skills.iter().filter(|skill| skill.scope() == scope).collect::<Vec<_>>()
    };
    let is_scope = |folder: &&str| {
        context.root.join(folder).join("package.json").exists() || !neighbours(folder).is_empty()
    };
    let scope = path::ancestors(&here).find(is_scope).unwrap_or_default();
    let id = path::qualify(scope, name);
    if let Some(other) = index.get(&id) {
        return Err(Failure::usage(format!("`{id}` exists already, in {}", other.from())));
    }
    let (location, file, template) = if is_typescript {
        ("skills", "index.ts", include_str!("../templates/skill.ts"))
    } else {
        let in_use = neighbours(scope)
            .into_iter()
            .filter(|skill| !skill.kind.is_callable())
            .find_map(|skill| skill.location(&project.config));
        (in_use.unwrap_or(".agents/skills"), "SKILL.md", include_str!("../templates/skill.md.in"))
    };
    let file = path::child(scope, &format!("{location}/{name}/{file}"));
    create(&context.root.join(&file), template.replace("{{name}}", name).as_bytes())?;
    let next = match scan(&project, &request).get(&id) {
        Some(_) => "Edit it, then run `skillmap generate`.",
        None => {
            "It is ignored or excluded there, so the manifest will not hold it; see `skillmap why`."
        }
    };
    terminal::print(&format!("{GOOD}Wrote{GOOD:#} {}\n{next}\n", safe_line(&file)))?;
    Ok(Exit::Done)
}

/// The standard's rule for a skill's name, in ASCII.
pub(crate) fn check_name(name: &str) -> Outcome<()> {
    let is_word = |word: &str| {
        !word.is_empty()
            && word.bytes().all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    };
    match name.len() <= 64 && name.split('-').all(is_word) {
        true => Ok(()),
        false => Err(Failure::usage(format!(
            "`{name}` is not a name: use up to 64 lower-case letters, digits and single hyphens"
        ))),
    }
}

pub(crate) fn create(file: &Path, contents: &[u8]) -> Outcome<()> {
    let created =
        file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create_new(file));
    created.and_then(|mut created| created.write_all(contents)).map_err(|error| {
        match error.kind() {
            std::io::ErrorKind::AlreadyExists => {
                Failure::usage(format!("{} exists already, and was left as it is", file.display()))
            }
            _ => Failure::Message(
                Exit::Incomplete,
                format!("cannot write {}: {error}", file.display()),
            ),
        }
    })
}
