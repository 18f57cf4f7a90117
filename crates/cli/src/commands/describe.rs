//! `skillmap schema`, `completions` and `reference`: the program describes itself.

use std::io::{self, Write};

use clap::CommandFactory;
use skillmap_workspace::{Config, manifest};

use crate::args::{Cli, SchemaOf};
use crate::failure::{Exit, Outcome};
use crate::{help, terminal};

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

pub(crate) fn reference() -> Outcome {
    terminal::print(&help::reference())?;
    Ok(Exit::Done)
}
