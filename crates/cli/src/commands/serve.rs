//! `skillmap serve`.

use std::io;

use skillmap_mcp::{Notice, Server, Settings};
use skillmap_workspace::Context;

use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;

pub(crate) fn run(context: &Context, allows_run: bool, base_url: Option<String>) -> Outcome {
    let root = context.root().to_owned();
    let log = move |notice| match notice {
        Notice::Diagnostics(diagnostics) => losses::print(&diagnostics),
        Notice::Failed(error) => _ = Failure::from(error).report(&root),
    };
    let server = Server::start(context.open()?, Settings { allows_run, base_url }, log);
    let stopper = server.stopper();
    ctrlc::set_handler(move || stopper.stop()).map_err(io::Error::other)?;
    server.run().map_err(|error| Failure::Message(Exit::Findings, error.to_string()))?;
    Ok(Exit::Done)
}
