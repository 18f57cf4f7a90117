//! The CI gate: every rule, the state of the output, and `--fix`.

use std::path::PathBuf;

use skillmap_abi::{Severity, path};
use skillmap_core::lint::{FixPreview, apply_fixes, preview_fixes};
use skillmap_core::model::{Diagnostic, NotWritable, rules, text};

use crate::baseline::{Baseline, BaselineCounts};
use crate::{Error, ErrorKind, Result, Scanned, Workspace};

/// One fix can bring the next fault of its file to light.
const FIX_ROUNDS: usize = 5;

/// What to check.
#[derive(Clone, Debug, Default)]
pub struct CheckOptions {
    /// Reports only on these files and folders. With none, it reports on all.
    pub paths: Vec<PathBuf>,
    /// Fails on warnings too.
    pub strict: bool,
    /// Applies the safe fixes first.
    pub fix: bool,
    /// Reports only these rules, by name or code. With none, it reports all.
    pub rules: Vec<String>,
    /// What to do with `skills.baseline.json`.
    pub baseline: BaselineUse,
}

/// What a check does with the baseline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum BaselineUse {
    /// Leaves out the findings that it holds, if there is one.
    #[default]
    Apply,
    /// Reports every finding.
    Ignore,
    /// First makes it hold every finding of the whole project.
    Update,
}

/// What narrows the findings of one check.
#[derive(Default)]
struct Filter<'a> {
    paths: Vec<String>,
    rules: &'a [String],
    baseline: Option<Baseline>,
}

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckOutcome {
    /// Nothing was found that counts.
    Passed,
    /// There is an error, or under `strict` a warning.
    Failed,
    /// The scan may have missed skills.
    Incomplete,
}

/// What a check found.
#[derive(Debug)]
pub struct CheckReport {
    /// How it ended.
    pub outcome: CheckOutcome,
    /// The number of skills that were checked.
    pub skills: usize,
    /// The number of fixes that were applied.
    pub fixed: usize,
    /// `None` if no baseline was applied.
    pub baseline: Option<BaselineCounts>,
    /// The findings that remain, sorted by path and line.
    pub diagnostics: Vec<Diagnostic>,
}

impl Workspace {
    /// Lints the project view, and compares the output with it if there is a manifest.
    pub fn check(&self, options: &CheckOptions) -> Result<Scanned<CheckReport>> {
        self.context.project_view()?;
        self.check_rule_names(&options.rules)?;
        let paths = self.paths_to_check(&options.paths)?;
        if options.baseline == BaselineUse::Update {
            self.update_baseline()?;
        }
        let baseline = if options.baseline == BaselineUse::Ignore {
            None
        } else {
            Baseline::read(self.root())?
        };
        let filter = Filter { paths, rules: &options.rules, baseline };
        let mut checked = self.check_once(&filter);
        if options.fix {
            checked = self.fix(checked, &filter)?;
        }
        checked.value.outcome = outcome(&checked.value.diagnostics, options.strict);
        Ok(checked)
    }

    /// What the first round of `--fix` would change for `report`. Secrets are not masked.
    pub fn preview_fixes(&self, report: &CheckReport) -> Vec<FixPreview> {
        preview_fixes(self.root(), &report.diagnostics)
    }

    fn update_baseline(&self) -> Result<()> {
        let findings = self.check_once(&Filter::default()).value.diagnostics;
        if findings.iter().any(Diagnostic::is_incomplete) {
            return Err(Error::from(ErrorKind::NotWritable(NotWritable::Incomplete)).with(findings));
        }
        Ok(Baseline::write(self.root(), &findings)?)
    }

    fn check_rule_names(&self, names: &[String]) -> Result<()> {
        for name in names {
            let rules = self.rules();
            if !rules.iter().any(|rule| is_called(rule, name)) {
                let help =
                    match text::near(name, rules.iter().map(|rule| rule.name.as_str())).first() {
                        Some(meant) => format!("did you mean `{meant}`?"),
                        None => "`skillmap explain` lists the rules".into(),
                    };
                return Err(Error::usage(format!("--rule: unknown rule `{name}`; {help}")));
            }
        }
        Ok(())
    }

    /// Each path as typed and with its links resolved, relative to the root.
    fn paths_to_check(&self, typed_paths: &[PathBuf]) -> Result<Vec<String>> {
        let mut paths = Vec::new();
        for typed in typed_paths {
            let absolute = self.context.absolute(typed);
            let inside = self.context.inside_root(&absolute);
            let Some(inside) = inside.filter(|_| absolute.symlink_metadata().is_ok()) else {
                let (typed, root) = (typed.display(), self.root().display());
                return Err(Error::usage(format!(
                    "`{typed}` is not a file or folder under {root}"
                )));
            };
            let real = dunce::canonicalize(&absolute).ok();
            paths.push(inside.into());
            paths.extend(real.and_then(|real| self.context.inside_root(&real)).map(String::from));
        }
        Ok(paths)
    }

    fn check_once(&self, filter: &Filter<'_>) -> Scanned<CheckReport> {
        let Filter { paths, rules, baseline } = filter;
        let mut index = self.project.lint();
        let output = self.project.output();
        // `generate` reads only the start of a SKILL.md, so it keeps one with a bad byte further down.
        let has_bad_bytes = index.diagnostics().iter().any(|one| one.rule.name == "not-text");
        let as_generated = has_bad_bytes.then(|| self.project.scan(&Default::default()));
        let mut stale = match as_generated.as_ref().unwrap_or(&index).complete_view() {
            Ok(view) if output.has_manifest() => {
                output.stale(view).unwrap_or_else(|error| vec![*error])
            }
            _ => Vec::new(),
        };
        stale.extend(self.stale_entries().expect("the caller has checked the view"));
        let mut diagnostics = index.take_diagnostics();
        if !stale.is_empty() {
            diagnostics.extend(stale);
            self.project.apply_levels(&mut diagnostics);
        }

        keep_one_for_each_name(&mut diagnostics);
        // Narrowing comes later, or the entries for all else would count as gone.
        let (mut hidden, gone) =
            baseline.as_ref().map(|baseline| baseline.hide(&mut diagnostics)).unwrap_or_default();
        if !rules.is_empty() {
            let is_named = |one: &Diagnostic| rules.iter().any(|name| is_called(one.rule, name));
            diagnostics.retain(|one| one.is_incomplete() || is_named(one));
            hidden.retain(is_named);
        }

        let mut skills = index.skills().len();
        if !paths.is_empty() {
            // Git names a linked skill by its real path, and a diagnostic names it by the link.
            let mut wanted = paths.to_vec();
            for path in paths {
                wanted.extend(index.links_to(&self.root().join(path)));
            }
            let is_concerned = |one: &Diagnostic| wanted.iter().any(|path| one.concerns(path));
            diagnostics.retain(|one| one.is_incomplete() || is_concerned(one));
            hidden.retain(is_concerned);
            let is_wanted = |file: &str| wanted.iter().any(|folder| path::is_within(file, folder));
            skills = index.skills().iter().filter(|skill| is_wanted(&skill.from())).count();
        }
        let baseline = baseline.as_ref().map(|_| BaselineCounts { hidden: hidden.len(), gone });
        let value =
            CheckReport { outcome: CheckOutcome::Passed, skills, fixed: 0, baseline, diagnostics };
        Scanned { value, index }
    }

    /// Applies fixes and checks again, until there are no more or one cannot be written. Then
    /// brings the manifest up to date, if there is one.
    fn fix(
        &self,
        mut checked: Scanned<CheckReport>,
        filter: &Filter<'_>,
    ) -> Result<Scanned<CheckReport>> {
        let mut fixed = 0;
        for _ in 0..FIX_ROUNDS {
            let round = apply_fixes(self.root(), &checked.value.diagnostics);
            if round.fixed > 0 {
                fixed += round.fixed;
                checked = self.check_once(filter);
            }
            if round.fixed == 0 || !round.failures.is_empty() {
                checked.value.diagnostics.extend(round.failures);
                self.project.apply_levels(&mut checked.value.diagnostics);
                break;
            }
        }
        let findings = &checked.value.diagnostics;
        let is_stale = findings.iter().any(|one| one.rule.name == rules::STALE_OUTPUT.name);
        let is_blocked = findings.iter().any(Diagnostic::is_incomplete);
        if (fixed > 0 || is_stale) && !is_blocked && self.project.output().has_manifest() {
            let index = self.project.scan(&Default::default());
            if let Ok(view) = index.complete_view() {
                self.write_output(view, None)?;
                checked = self.check_once(filter);
                fixed += usize::from(is_stale && fixed == 0);
            }
        }
        checked.value.fixed = fixed;
        Ok(checked)
    }
}

fn is_called(rule: &skillmap_abi::Rule, name: &str) -> bool {
    rule.name == name || rule.code.as_str() == name
}

/// A name such as `PDF Tools` in the folder `pdf-tools` breaks two rules, and one edit fixes both.
fn keep_one_for_each_name(sorted: &mut Vec<Diagnostic>) {
    sorted.dedup_by(|next, kept| {
        let is_pair =
            (kept.rule.name.as_str(), next.rule.name.as_str()) == ("invalid-name", "name-mismatch");
        if !is_pair || kept.path != next.path {
            return false;
        }
        // The mismatch says which name to use, so it stays unless it counts for less.
        if next.severity <= kept.severity {
            std::mem::swap(next, kept);
        }
        true
    });
}

fn outcome(diagnostics: &[Diagnostic], is_strict: bool) -> CheckOutcome {
    let fails = |found: &Diagnostic| {
        found.severity == Severity::Error || (is_strict && found.severity == Severity::Warning)
    };
    if diagnostics.iter().any(Diagnostic::is_incomplete) {
        CheckOutcome::Incomplete
    } else if diagnostics.iter().any(fails) {
        CheckOutcome::Failed
    } else {
        CheckOutcome::Passed
    }
}
