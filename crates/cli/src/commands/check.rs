//! `skillmap check`, the one CI gate.

use std::collections::BTreeMap;
use std::io::Write;

use skillmap_workspace::text::count;
use skillmap_workspace::{
    BASELINE_FILE, BaselineCounts, BaselineUse, CheckOptions, CheckOutcome, CheckReport, Context,
    Diagnostic, FixPreview, Severity, manifest, mask_secrets,
};

use crate::args::{Check, CheckFormat};
use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::{ci, source};
use crate::terminal;
use crate::terminal::{DIM, GOOD, safe, safe_line};

pub(crate) fn run(context: &Context, args: &Check) -> Outcome {
    let baseline = match (args.update_baseline, args.no_baseline) {
        (true, _) => BaselineUse::Update,
        (_, true) => BaselineUse::Ignore,
        _ => BaselineUse::Apply,
    };
    let (paths, rules) = (args.paths.clone(), args.rule.clone());
    let options = CheckOptions {
        paths,
        rules,
        baseline,
        strict: args.strict,
        fix: args.fix && !args.dry_run,
    };
    let workspace = context.open()?;
    let checked = scanning(|| workspace.check(&options))?;
    let report = &checked.value;
    let diagnostics = &report.diagnostics;
    let exit = match report.outcome {
        CheckOutcome::Passed => Exit::Done,
        CheckOutcome::Failed => Exit::Findings,
        CheckOutcome::Incomplete => Exit::Incomplete,
    };
    let printed = match args.format {
        _ if args.dry_run => {
            let previews = workspace.preview_fixes(report);
            let diffs: String = previews.iter().map(diff).collect();
            let changes = format!("`--fix` would change {}", count(previews.len(), "source file"));
            terminal::print(&format!("{diffs}{}{changes}\n", summary(report)))
        }
        CheckFormat::Concise => terminal::print(
            &(diagnostics.iter().map(concise).collect::<String>() + &summary(report)),
        ),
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
    if args.update_baseline {
        terminal::note(&format!(
            "Wrote {BASELINE_FILE}. Commit it, and only new findings will count."
        ));
    }
    // `check | head` must not turn a failure into a pass.
    if exit == Exit::Done {
        printed?;
    }
    Ok(exit)
}

fn concise(finding: &Diagnostic) -> String {
    let (style, severity) = (terminal::style_of(finding.severity), finding.severity.as_str());
    let (place, message) = (finding.location(), safe_line(&finding.message));
    format!("{}: {style}{severity}[{}]{style:#} {message}\n", safe_line(&place), finding.rule.name)
}

fn diff(FixPreview { path, old, new }: &FixPreview) -> String {
    let (old, new, path) = (mask_secrets(old), mask_secrets(new), safe_line(path));
    let diff = similar::TextDiff::from_lines(&*old, &*new);
    // A line nearby may be part of a private key, so there is no context.
    let text = diff
        .unified_diff()
        .context_radius(0)
        .header(&format!("a/{path}"), &format!("b/{path}"))
        .to_string();
    safe(&text.replace("\r\n", "\n")).into_owned()
}

/// The most frequent rule first.
fn counts_by_rule(findings: &[Diagnostic]) -> String {
    let mut counts = BTreeMap::<_, usize>::new();
    findings.iter().for_each(|one| {
        *counts.entry((one.rule.name.as_str(), one.severity.as_str())).or_default() += 1
    });
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, number)| std::cmp::Reverse(number));
    counts
        .iter()
        .map(|((rule, severity), number)| format!("{number:>5}  {rule} {DIM}({severity}){DIM:#}\n"))
        .collect()
}

fn summary(report: &CheckReport) -> String {
    let CheckReport { outcome, skills, fixed, baseline, ref diagnostics } = *report;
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
    if let Some(BaselineCounts { hidden, gone }) = baseline {
        line += &format!("; the baseline hides {hidden}");
        if gone > 0 {
            line += &format!(
                ", and {gone} of its findings {} gone (`--update-baseline`)",
                if gone == 1 { "is" } else { "are" }
            );
        }
    }
    counts_by_rule(diagnostics) + &line + "\n"
}
