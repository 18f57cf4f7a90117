//! The CI gate: every rule, the state of the output, and `--fix`.

use std::path::PathBuf;

use skillmap_abi::{Severity, path};
use skillmap_core::lint::apply_fixes;
use skillmap_core::model::Diagnostic;

use crate::{Error, Result, Scanned, Workspace};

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
    /// The findings that remain, sorted by path and line.
    pub diagnostics: Vec<Diagnostic>,
}

impl Workspace {
    /// Lints the project view, and compares the output with it if there is a manifest.
    pub fn check(&self, options: &CheckOptions) -> Result<Scanned<CheckReport>> {
        self.context.project_view()?;
        let paths = self.paths_to_check(&options.paths)?;
        let mut checked = self.check_once(&paths);
        if options.fix {
            checked = self.fix(checked, &paths);
        }
        checked.value.outcome = outcome(&checked.value.diagnostics, options.strict);
        Ok(checked)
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

    fn check_once(&self, paths: &[String]) -> Scanned<CheckReport> {
        let mut index = self.project.lint();
        let output = self.project.output();
        let mut stale = match index.complete_view() {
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

        let mut skills = index.skills().len();
        if !paths.is_empty() {
            // Git names a linked skill by its real path, and a diagnostic names it by the link.
            let mut wanted = paths.to_vec();
            for path in paths {
                wanted.extend(index.links_to(&self.root().join(path)));
            }
            diagnostics
                .retain(|one| one.is_incomplete() || wanted.iter().any(|path| one.concerns(path)));
            let is_wanted = |file: &str| wanted.iter().any(|folder| path::is_within(file, folder));
            skills = index.skills().iter().filter(|skill| is_wanted(&skill.from())).count();
        }
        let value = CheckReport { outcome: CheckOutcome::Passed, skills, fixed: 0, diagnostics };
        Scanned { value, index }
    }

    /// Applies fixes and checks again, until there are no more or one cannot be written.
    fn fix(&self, mut checked: Scanned<CheckReport>, paths: &[String]) -> Scanned<CheckReport> {
        let mut fixed = 0;
        for _ in 0..FIX_ROUNDS {
            let round = apply_fixes(self.root(), &checked.value.diagnostics);
            if round.fixed > 0 {
                fixed += round.fixed;
                checked = self.check_once(paths);
            }
            if round.fixed == 0 || !round.failures.is_empty() {
                checked.value.diagnostics.extend(round.failures);
                self.project.apply_levels(&mut checked.value.diagnostics);
                break;
            }
        }
        checked.value.fixed = fixed;
        checked
    }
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
