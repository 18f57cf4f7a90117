//! `skillmap init`, `skillmap new` and `skillmap plugin new`.

use std::collections::BTreeMap;

use skillmap_workspace::scaffold::SkillTemplate;
use skillmap_workspace::text::count;
use skillmap_workspace::{Context, Scanned};

use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal;
use crate::terminal::{GOOD, safe_line};

pub(crate) fn init(context: &Context) -> Outcome {
    let started = scanning(|| context.init())?;
    let Scanned { value: file, index } = &*started;
    let mut by_scanner = BTreeMap::<&str, usize>::new();
    for skill in index.skills() {
        *by_scanner.entry(&skill.scanner).or_default() += 1;
    }
    let lines: String =
        by_scanner.iter().map(|(scanner, skills)| format!("{skills:>6}  {scanner}\n")).collect();
    let next = if index.skills().is_empty() { "skillmap new NAME" } else { "skillmap generate" };
    terminal::print(&format!(
        "{GOOD}Wrote{GOOD:#} {}\nFound {}\n{lines}Next: {next}\n",
        safe_line(&file.strip_prefix(context.working_folder()).unwrap_or(file).to_string_lossy()),
        count(index.skills().len(), "skill"),
    ))?;
    losses::print(index.diagnostics());
    Ok(Exit::after(index))
}

pub(crate) fn skill(context: &Context, name: &str, is_typescript: bool) -> Outcome {
    let template =
        if is_typescript { SkillTemplate::TypeScript } else { SkillTemplate::Instructions };
    let new = scanning(|| context.open()?.new_skill(name, template))?;
    let next = if new.is_in_manifest {
        "Edit it, then run `skillmap generate`."
    } else {
        "It is ignored or excluded there, so the manifest will not hold it; see `skillmap why`."
    };
    terminal::print(&format!("{GOOD}Wrote{GOOD:#} {}\n{next}\n", safe_line(&new.file)))?;
    Ok(Exit::Done)
}

pub(crate) fn plugin(context: &Context, name: &str, sdk: Option<&str>) -> Outcome {
    context.new_plugin(name, sdk)?;
    terminal::print(&format!(
        "{GOOD}Wrote{GOOD:#} {name}/src/lib.rs. Test and build it:\n\n    \
         cd {name} && cargo test && cargo build --release\n\n\
         Add this to skills.toml, with the path from the root, then run `skillmap trust`:\n\n    \
         [scanners.{name}]\n    library = \"{name}/target/release/{}\"\n",
        name.replace('-', "_"),
    ))?;
    Ok(Exit::Done)
}
