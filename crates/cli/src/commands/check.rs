//! `skillmap check`, the one CI gate.

use std::io::Write;

use skillmap_core::text::count;
use skillmap_core::{Diagnostic, Project, Request, Severity, Want, fix, manifest, output};

use super::generate::refuse_if_unsound;
use crate::args::{Check, CheckFormat};
use crate::context::{Context, scan};
use crate::failure::{Exit, Failure, Outcome};
use crate::report::{ci, source};
use crate::terminal::{self, GOOD};

/// A mend can bring the next fault of its file to light.
const FIX_ROUNDS: usize = 5;

pub(crate) fn run(context: &Context, args: &Check) -> Outcome {
    let project = context.open()?;
    let request = Request { want: Want::Lint, ..context.project_view()? };
    let paths = wanted_paths(context, args)?;
    let (mut skills, mut diagnostics) = findings(&project, &request, &paths);
    let mut fixed = 0;
    for _ in (0..FIX_ROUNDS).filter(|_| args.fix) {
        let (made, failures) = fix::apply(&project, &diagnostics);
        if made > 0 {
            (skills, diagnostics) = findings(&project, &request, &paths);
        }
        fixed += made;
        if made == 0 || !failures.is_empty() {
            diagnostics.extend(failures);
            project.grade(&mut diagnostics);
            break;
        }
    }

    let fails = |one: &Diagnostic| {
        one.severity == Severity::Error || (args.strict && one.severity == Severity::Warning)
    };
    let exit = match () {
        _ if diagnostics.iter().any(Diagnostic::is_incomplete) => Exit::Incomplete,
        _ if diagnostics.iter().any(fails) => Exit::Findings,
        _ => Exit::Done,
    };
    let printed = match args.format {
        CheckFormat::Text => {
            let findings = source::render(
                &project.root,
                &diagnostics,
                terminal::has_colour(&std::io::stdout()),
            );
            terminal::print(&findings)
                .and_then(|()| terminal::print(&summary(skills, fixed, &diagnostics, exit)))
        }
        CheckFormat::Json => {
            let mut out = terminal::data();
            manifest::write_diagnostics(&mut out, &diagnostics).and_then(|()| out.flush())
        }
        CheckFormat::Sarif => terminal::print_json(&ci::sarif(&project.root, &diagnostics)),
        CheckFormat::Github => terminal::print(&ci::github(&project.root, &diagnostics)),
    };
    // `check | head` must not turn a failure into a pass.
    if exit == Exit::Done {
        printed?;
    }
    Ok(exit)
}

/// Each path as typed and with its links resolved, relative to the root.
fn wanted_paths(context: &Context, args: &Check) -> Outcome<Vec<String>> {
    let mut paths = Vec::new();
    for typed in &args.paths {
        let absolute = context.absolute(typed);
        let inside = context.inside_root(&absolute).filter(|_| absolute.symlink_metadata().is_ok());
        let message = || {
            format!(
                "`{}` is not a file or folder under {}",
                typed.display(),
                context.root.display()
            )
        };
        paths.push(inside.ok_or_else(|| Failure::usage(message()))?);
        paths.extend(
            dunce::canonicalize(&absolute).ok().and_then(|real| context.inside_root(&real)),
        );
    }
    Ok(paths)
}

/// The number of skills under `paths`, and the diagnostics that concern them.
fn findings(project: &Project, request: &Request, paths: &[String]) -> (usize, Vec<Diagnostic>) {
    let index = scan(project, request);
    if project.root.join(output::manifest_path(project)).exists()
        && refuse_if_unsound(index).is_ok()
    {
        index
            .diagnostics
            .extend(output::stale(project, index).unwrap_or_else(|fault| vec![*fault]));
        project.grade(&mut index.diagnostics);
    }
    let mut diagnostics = std::mem::take(&mut index.diagnostics);
    if paths.is_empty() {
        return (index.skills.len(), diagnostics);
    }
    // Git names a linked skill by its real path, and a diagnostic names it by the link.
    let reals: Vec<_> = paths.iter().map(|path| project.root.join(path)).collect();
    let paths: Vec<_> =
        paths.iter().cloned().chain(reals.iter().flat_map(|real| index.links_to(real))).collect();
    diagnostics.retain(|one| one.is_incomplete() || paths.iter().any(|path| one.concerns(path)));
    let is_wanted =
        |file: &str| paths.iter().any(|path| skillmap_core::abi::path::is_within(file, path));
    (index.skills.iter().filter(|skill| is_wanted(&skill.from())).count(), diagnostics)
}

fn summary(skills: usize, fixed: usize, diagnostics: &[Diagnostic], exit: Exit) -> String {
    let of = |severity: Severity| {
        (diagnostics.iter().filter(|one| one.severity == severity).count(), severity.as_str())
    };
    let counts = [of(Severity::Error), of(Severity::Warning), of(Severity::Note)];
    let counts: Vec<_> = counts
        .into_iter()
        .filter(|&(number, _)| number > 0)
        .map(|(number, noun)| count(number, noun))
        .collect();
    let fixable = diagnostics.iter().filter(|one| one.fix.is_some()).count();
    let (style, verdict) = if exit == Exit::Done {
        (GOOD, "Passed")
    } else {
        (terminal::style_of(Severity::Error), "Failed")
    };
    let mut line = format!("{style}{verdict}{style:#}: {}, ", count(skills, "skill"));
    line += &if counts.is_empty() { "no findings".into() } else { counts.join(", ") };
    line.extend((fixed > 0).then(|| format!("; fixed {fixed}")));
    line.extend((fixable > 0).then(|| format!("; `--fix` mends {fixable}")));
    line + "\n"
}
