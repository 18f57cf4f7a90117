//! `skillmap catalog`.

use std::io::{self, Write};

use skillmap_core::{CatalogFormat, CatalogOptions, Focus, format_skill_catalog};

use crate::args::{self, Catalog};
use crate::context::{Context, scan};
use crate::failure::{Exit, Outcome};
use crate::report::losses;

pub(crate) fn run(context: &Context, args: &Catalog) -> Outcome {
    let request = context.scoped_view(&args.scope)?;
    let index = scan(&context.open()?, &request);
    let format = match args.format {
        args::CatalogFormat::Xml => CatalogFormat::Xml,
        args::CatalogFormat::Markdown => CatalogFormat::Markdown,
        args::CatalogFormat::Json => CatalogFormat::Json,
    };
    let working_folder =
        if let Some(Focus::Folder(folder)) = request.focus { folder } else { context.here() };
    let catalog = format_skill_catalog(
        &index.skills,
        &CatalogOptions { max_chars: args.max_chars, format, working_folder },
    );
    io::stdout().write_all(catalog.as_bytes())?;
    if catalog.is_empty() && index.skills.iter().any(|skill| skill.is_model_invocable()) {
        crate::terminal::note("--max-chars leaves no room for any skill.");
    }
    losses::print(&index.diagnostics);
    Ok(Exit::after(index))
}
