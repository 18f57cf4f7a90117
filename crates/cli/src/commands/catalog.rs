//! `skillmap catalog`.

use std::io::{self, Write};

use skillmap_workspace::{CatalogFormat, Context, Scanned};

use crate::args::{self, Catalog};
use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal;

pub(crate) fn run(context: &Context, args: &Catalog) -> Outcome {
    let format = match args.format {
        args::CatalogFormat::Xml => CatalogFormat::Xml,
        args::CatalogFormat::Markdown => CatalogFormat::Markdown,
        args::CatalogFormat::Json => CatalogFormat::Json,
    };
    let catalog = scanning(|| {
        context.open()?.catalog(args.max_chars, format, args.task.as_deref(), args.scope.folder())
    })?;
    let Scanned { value: text, index } = &*catalog;
    io::stdout().write_all(text.as_bytes())?;
    if text.is_empty() && index.skills().iter().any(|skill| skill.is_model_invocable()) {
        terminal::note("--max-chars leaves no room for any skill.");
    }
    losses::print(index.diagnostics());
    Ok(Exit::after(index))
}
