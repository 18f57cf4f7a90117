//! `skillmap check`, the one CI gate.

use std::io::Write;

use skillmap_workspace::text::count;
use skillmap_workspace::{CheckOptions, CheckOutcome, CheckReport, Context, Severity, manifest};

use crate::args::{Check, CheckFormat};
use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::{ci, source};
use crate::terminal;
use crate::terminal::GOOD;

pub(crate) fn run(context: &Context, args: &Check) -> Outcome {
    let options = CheckOptions { paths: args.paths.clone(), strict: args.strict, fix: args.fix };
    let checked = scanning(|| context.open()?.check(&options))?;
    let report = &checked.value;
    let diagnostics = &report.diagnostics;
    let exit = match report.outcome {
        CheckOutcome::Passed => Exit::Done,
        CheckOutcome::Failed => Exit::Findings,
        CheckOutcome::Incomplete => Exit::Incomplete,
    };
    let printed = match args.format {
        CheckFormat::Text => {
            let findings = source::render(
                context.root(),
                diagnostics,
                terminal::has_colour(&std::io::stdout()),
            );
            terminal::print(&findings).and_then(|()| terminal::print(&summary(report)))
        }
        CheckFormat::Json => {
            let mut out = terminal::data();
            manifest::write_diagnostics(&mut out, diagnostics).and_then(|()| out.flush())
        }
        CheckFormat::Sarif => terminal::print_json(&ci::sarif(context.root(), diagnostics)),
        CheckFormat::Github => terminal::print(&ci::github(context.root(), diagnostics)),
    };
    // `check | head` must not turn a failure into a pass.
    if exit == Exit::Done {
        printed?;
    }
    Ok(exit)
}

fn summary(report: &CheckReport) -> String {
    let CheckReport { outcome, skills, fixed, ref diagnostics } = *report;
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
    let (style, verdict) = if outcome == CheckOutcome::Passed {
        (GOOD, "Passed")
    } else {
        (terminal::style_of(Severity::Error), "Failed")
    };
    let mut line = format!("{style}{verdict}{style:#}: {}, ", count(skills, "skill"));
    line += &if counts.is_empty() { "no findings".into() } else { counts.join(", ") };
    line.extend((fixed > 0).then(|| format!("; fixed {fixed}")));
    line.extend((fixable > 0).then(|| format!("; `--fix` fixes {fixable}")));
    line + "\n"
}
