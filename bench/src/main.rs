//! Times skillmap against its peers and against merely reading the files. It prints Markdown.

mod floor;
mod gate;
mod growth;
mod library;
mod live;
mod quality;
mod sections;
mod sync;
mod timing;
mod tools;
mod trees;

use std::path::PathBuf;

use clap::{Parser, ValueEnum};

use self::tools::Tools;

/// The floor and the Rust API get the same allocator as the program.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[derive(Parser)]
struct Args {
    /// Real trees to compare with the peers on, instead of seeded ones
    folders: Vec<PathBuf>,
    /// The sections to run [default: all but `scale`, which needs 2 GB of disk]
    #[arg(long, value_delimiter = ',')]
    only: Vec<Section>,
    /// Chooses the seeded trees
    #[arg(long, default_value_t = 1)]
    seed: u64,
    /// Score search on the first folder, by its queries.jsonl or else by queries.tsv
    #[arg(long, requires = "folders")]
    quality: bool,
    /// Compare the time and the output with those of this other build of skillmap
    #[arg(long, value_name = "BINARY")]
    against: Option<PathBuf>,
    /// Be one of the processes that are timed
    #[arg(long, hide = true, requires = "folders")]
    act_as: Option<floor::Role>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Section {
    Peers,
    Commands,
    Typescript,
    Plugin,
    Library,
    Sync,
    Gate,
    Watch,
    Mcp,
    Calls,
    Growth,
    Scale,
}

fn main() {
    let args = Args::parse();
    if let Some(role) = args.act_as {
        return floor::act(role, &args.folders[0]);
    }
    if args.quality {
        return quality::report(&args.folders[0]);
    }
    let tools = Tools::prepare(args.seed);
    let absolute = |path: &PathBuf| path.canonicalize().expect("an existing path");
    let given = args.folders.iter().map(|folder| (folder.display().to_string(), absolute(folder)));
    let seeded = trees::SHAPES.iter().map(|shape| (shape.name.to_owned(), tools.tree(shape)));
    match (args.against.as_ref().map(absolute), args.folders.is_empty()) {
        (Some(other), true) => return sections::against(&tools, &other, seeded),
        (Some(other), false) => return sections::against(&tools, &other, given),
        (None, false) if args.only == [Section::Library] => {
            return library::report(&tools, given.map(|(_, root)| root));
        }
        (None, false) => return sections::peers(&tools, given),
        (None, true) => {}
    }
    let is_wanted = |section: &&Section| {
        args.only.contains(section) || (args.only.is_empty() && **section != Section::Scale)
    };
    for section in Section::value_variants().iter().filter(is_wanted) {
        match section {
            Section::Peers => sections::peers(&tools, seeded.clone()),
            Section::Commands => sections::commands(&tools),
            Section::Typescript => sections::typescript(&tools),
            Section::Plugin => sections::plugin(&tools),
            Section::Library => {
                library::report(&tools, trees::COLLECTIONS.iter().map(|shape| tools.tree(shape)));
            }
            Section::Sync => sync::report(&tools),
            Section::Gate => gate::report(&tools),
            Section::Watch => live::watch(&tools),
            Section::Mcp => live::mcp(&tools),
            Section::Calls => live::calls(&tools),
            Section::Growth => growth::report(&tools),
            Section::Scale => sections::scale(&tools),
        }
    }
}
