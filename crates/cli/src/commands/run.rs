//! `skillmap run`.

use std::io::{self, Read, Write};

use serde::de::IgnoredAny;
use skillmap_workspace::abi::decode;
use skillmap_workspace::{Call, Cancellation, Context, SkillLog};

use crate::args::Run;
use crate::commands::scanning;
use crate::failure::{Exit, Failure, Outcome};
use crate::report::losses;

pub(crate) fn run(context: &Context, args: &Run) -> Outcome {
    let input = read_input(&args.input)?;
    let settings = args.calling.settings()?;
    let workspace = context.open()?;
    let found = scanning(|| workspace.find(&args.id))?;
    losses::print(&found.diagnostics);
    let cancellation = Cancellation::default();
    let on_signal = cancellation.clone();
    ctrlc::set_handler(move || on_signal.cancel()).map_err(io::Error::other)?;
    let log = SkillLog::Stderr;
    let call = Call { input, settings, is_for_model: false, is_pretty: true, cancellation, log };
    writeln!(io::stdout(), "{}", found.run(&workspace, &call)?.json)?;
    Ok(Exit::Done)
}

fn read_input(typed: &str) -> Outcome<String> {
    let read = match typed.strip_prefix('@') {
        Some(file) => std::fs::read(file),
        None if typed == "-" => io::stdin().lock().bytes().collect(),
        None => Ok(typed.into()),
    };
    let bytes =
        read.map_err(|error| Failure::usage(format!("--input: cannot read `{typed}`: {error}")))?;
    let text = decode(&bytes).ok_or_else(|| Failure::usage("--input is not UTF-8 text"))?;
    serde_json::from_str::<IgnoredAny>(&text)
        .map_err(|error| Failure::usage(format!("--input is not JSON: {error}")))?;
    Ok(text.into_owned())
}
