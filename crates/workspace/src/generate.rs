//! Writes the manifest and the generated modules, or compares them with the tree.

use std::io;

use skillmap_core::model::{CompleteView, Diagnostic, Index, RelPath};
use skillmap_core::output::Changes;
use skillmap_core::render::manifest;

use crate::{ErrorKind, Result, Scanned, Workspace};

/// What the output holds, and what a write changed in it.
#[derive(Clone, Debug)]
pub struct OutputSummary {
    /// Relative to the root.
    pub manifest_path: RelPath,
    /// How many skills the scan found.
    pub skills: usize,
    /// How many of those have a generated module.
    pub generated: usize,
    /// How many more the manifest keeps, which this checkout could not scan.
    pub kept: usize,
    /// The files that were written and removed.
    pub changes: Changes,
    /// After a write, whatever would keep git from committing it. After a comparison, each way in
    /// which the output is stale.
    pub diagnostics: Vec<Diagnostic>,
}

impl Workspace {
    /// Brings the output up to date. `timestamp` sets `generatedAt`, which is otherwise the epoch.
    pub fn generate(&self, timestamp: Option<&str>) -> Result<Scanned<OutputSummary>> {
        self.with_project_view(|view| {
            let mut summary = self.write_output(view, timestamp)?;
            summary.diagnostics.extend(self.project.output().ignored_by_git());
            self.project.apply_levels(&mut summary.diagnostics);
            Ok(summary)
        })
    }

    /// Compares the output with the tree, and writes nothing.
    pub fn compare_output(&self) -> Result<Scanned<OutputSummary>> {
        self.with_project_view(|view| {
            let diagnostics = self.project.output().stale(view).map_err(ErrorKind::File)?;
            Ok(OutputSummary { diagnostics, ..self.summary(view, Changes::default()) })
        })
    }

    /// Writes the manifest to `out`, and nothing to the project.
    pub fn write_manifest(
        &self,
        out: &mut impl io::Write,
        timestamp: Option<&str>,
    ) -> Result<Scanned<()>> {
        self.with_project_view(|view| {
            manifest::write(out, view, timestamp.unwrap_or(manifest::EPOCH))?;
            Ok(out.flush()?)
        })
    }

    fn with_project_view<T>(
        &self,
        work: impl FnOnce(CompleteView<'_>) -> Result<T>,
    ) -> Result<Scanned<T>> {
        let mut index = self.project.scan(&self.context.project_view()?);
        match complete_view(&index).and_then(work) {
            Ok(value) => Ok(Scanned { value, index }),
            Err(error) => Err(error.with(index.take_diagnostics())),
        }
    }

    pub(crate) fn write_output(
        &self,
        view: CompleteView<'_>,
        timestamp: Option<&str>,
    ) -> Result<OutputSummary> {
        let changes = self.project.output().write(view, timestamp).map_err(ErrorKind::File)?;
        Ok(self.summary(view, changes))
    }

    fn summary(&self, view: CompleteView<'_>, changes: Changes) -> OutputSummary {
        OutputSummary {
            manifest_path: self.project.output().manifest_path(),
            skills: view.skills().len(),
            generated: view.skills().iter().filter(|skill| skill.kind.is_generated()).count(),
            kept: view.kept_count(),
            changes,
            diagnostics: Vec::new(),
        }
    }
}

pub(crate) fn complete_view(index: &Index) -> Result<CompleteView<'_>> {
    Ok(index.complete_view().map_err(ErrorKind::NotWritable)?)
}
