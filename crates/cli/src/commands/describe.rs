//! `skillmap schema` and `skillmap completions`: the program, described to other programs.

use std::io::{self, Write};

use clap::CommandFactory;
use skillmap_workspace::{Config, manifest};

use crate::args::{Cli, SchemaOf};
use crate::failure::{Exit, Outcome};
use crate::terminal;

pub(crate) fn schema(of: SchemaOf) -> Outcome {
    terminal::print_json(&match of {
        SchemaOf::Config => Config::schema(),
        SchemaOf::Manifest => manifest::schema(),
    })?;
    Ok(Exit::Done)
}

pub(crate) fn completions(shell: clap_complete::Shell) -> Outcome {
    // The generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "skillmap", &mut script);
    io::stdout().write_all(&script)?;
    Ok(Exit::Done)
}
