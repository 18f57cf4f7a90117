//! `skillmap report`.

use std::path::PathBuf;

use clap::{Args, ValueEnum, ValueHint};
use skillmap_workspace::text::count;
use skillmap_workspace::{Context, ReportFormat, Scanned};

use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal;

#[derive(Args)]
pub(crate) struct Arguments {
    /// Write to this file instead of stdout. It replaces only an earlier report
    #[arg(short, long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    output: Option<PathBuf>,
    /// The syntax [default: markdown for a .md file, or else html]
    #[arg(long)]
    format: Option<Format>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Html,
    Markdown,
}

pub(crate) fn run(context: &Context, args: &Arguments) -> Outcome {
    let format = match args.format {
        Some(Format::Html) => ReportFormat::Html,
        Some(Format::Markdown) => ReportFormat::Markdown,
        None => args.output.as_deref().map_or(ReportFormat::Html, ReportFormat::of_file),
    };
    let workspace = context.open()?;
    let scanned = scanning(|| workspace.report())?;
    let Scanned { value: report, index } = &*scanned;
    if let Some(file) = &args.output {
        workspace.write_report(report, format, file)?;
        let (skills, file) = (count(index.skills().len(), "skill"), file.to_string_lossy());
        terminal::note(&format!("Wrote {skills} to {}.", terminal::safe_line(&file)));
    } else {
        terminal::print(&report.render(format))?;
    }
    losses::print(index.diagnostics());
    Ok(Exit::after(index))
}
