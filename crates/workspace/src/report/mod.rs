//! A project's skills, findings and token costs, as one page for a team.

mod collect;
mod file;
mod html;
mod inputs;
mod markdown;
mod model;

use std::path::Path;

use skillmap_core::FullIndex;

pub use self::model::Report;
use crate::{BaselineUse, CheckOptions, Result, Scanned, Workspace};

/// The syntax of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReportFormat {
    /// A self-contained page with search and filters.
    Html,
    /// A table for a README.
    Markdown,
}

impl ReportFormat {
    /// The format that a file's extension asks for. It is HTML unless the extension is Markdown's.
    pub fn of_file(file: &Path) -> Self {
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        if extension == "md" || extension == "markdown" { Self::Markdown } else { Self::Html }
    }
}

impl Report {
    /// The whole document.
    pub fn render(&self, format: ReportFormat) -> String {
        let document = match format {
            ReportFormat::Html => html::render(self),
            ReportFormat::Markdown => markdown::render(self),
        };
        file::mark(&document)
    }
}

impl Workspace {
    /// Describes the project view. A report is made to be shared, so it holds no user skill.
    pub fn report(&self) -> Result<Scanned<Report>> {
        let options = CheckOptions { baseline: BaselineUse::Ignore, ..CheckOptions::default() };
        let findings = self.check(&options)?.value.diagnostics;
        let FullIndex { skills, index } = self.project.scan_in_full(&self.context.project_view()?);
        let views = self.client_views_at_root(&index);
        let mut report = collect::report(self.root(), &skills, &views, &findings);
        report.is_complete &= index.is_complete();
        Ok(Scanned { value: report, index })
    }

    /// Writes `report` to `file`, which must be missing, empty or an earlier report.
    pub fn write_report(&self, report: &Report, format: ReportFormat, file: &Path) -> Result<()> {
        file::write(&self.context.working_folder.join(file), file, &report.render(format))
    }
}
