//! `skillmap serve`.

use std::io;

use skillmap_mcp::{Notice, Server, Settings};
use skillmap_workspace::Context;
use skillmap_workspace::abi::Globs;

use crate::args::Serve;
use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;

pub(crate) fn run(context: &Context, args: &Serve) -> Outcome {
    let tools = Globs::new(args.tool.clone())
        .map_err(|error| Failure::usage(format!("--tool: {error}")))?;
    let settings = Settings {
        allows_run: args.allow_run,
        tools: tools.into(),
        call: args.calling.settings()?,
    };
    let root = context.root().to_owned();
    let log = move |notice| match notice {
        Notice::Diagnostics(diagnostics) => losses::print(&diagnostics),
        Notice::NoTool(glob) => crate::terminal::note(&format!(
            "warning: --tool {glob:?} matches no skill that a model can call"
        )),
        Notice::Failed(error) => _ = Failure::from(error).report(&root),
    };
    let server = Server::start(context.open()?.snapshots(args.scope.folder())?, settings, log);
    let stopper = server.stopper();
    ctrlc::set_handler(move || stopper.stop()).map_err(io::Error::other)?;
    server.run().map_err(|error| Failure::Message(Exit::Findings, error.to_string()))?;
    Ok(Exit::Done)
}
