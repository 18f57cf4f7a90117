//! The `skillmap` program. Each command takes its arguments, calls the library, and prints.

mod args;
mod commands;
mod failure;
mod help;
mod report;
mod table;
mod terminal;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use skillmap_workspace::{Context, Options, STACK_BYTES, thread_count};

use self::args::{Cli, Command, Global};
use self::failure::{Failure, Outcome};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    share_allocator_with_parser();
    // Only a run that shows help or an error pays for grouping the commands.
    let cli = Cli::try_parse().unwrap_or_else(|_| help::parse_or_exit());
    start_threads(matches!(cli.command, Command::Serve(_)));
    let Global { root, dir, project_only, allow_plugins } = cli.global;
    let options = Options { root, dirs: dir, project_only, allow_plugins, ..Options::default() };
    let exit = match Context::new(options) {
        Ok(context) => {
            dispatch(&context, cli.command).unwrap_or_else(|failure| failure.report(context.root()))
        }
        Err(error) => Failure::from(error).report(Path::new("")),
    };
    ExitCode::from(exit as u8)
}

#[expect(unsafe_code)]
fn share_allocator_with_parser() {
    use libmimalloc_sys::{mi_calloc, mi_free, mi_malloc, mi_realloc};
    let allocator = tree_sitter::Allocator {
        malloc: mi_malloc,
        calloc: mi_calloc,
        realloc: mi_realloc,
        free: mi_free,
    };
    // SAFETY: no other thread runs yet, and tree-sitter has allocated nothing.
    unsafe { tree_sitter::set_allocator(Some(allocator)) }
}

fn start_threads(is_main_thread_busy: bool) {
    let pool = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES).num_threads(thread_count());
    // The main thread works too, instead of sleeping while the others do.
    let pool = if is_main_thread_busy { pool } else { pool.use_current_thread() };
    pool.build_global().expect("threads can be started");
}

fn dispatch(context: &Context, command: Command) -> Outcome {
    match command {
        Command::Generate(args) => commands::generate::run(context, &args),
        Command::List { json, scope } => commands::list::run(context, json, &scope),
        Command::Show { id, json } => commands::show::run(context, &id, json),
        Command::Check(args) => commands::check::run(context, &args),
        Command::Diff { reference, format } => commands::diff::run(context, &reference, format),
        Command::Why { subject, json } => commands::why::run(context, &subject, json),
        Command::Watch { sync } => commands::watch::run(context, sync),
        Command::Clients { name, json } => commands::clients::run(context, name.as_deref(), json),
        Command::Sync(args) => commands::sync::run(context, &args),
        Command::Catalog(args) => commands::catalog::run(context, &args),
        Command::Search(args) => commands::search::run(context, &args),
        Command::Invoke { name, arguments } => commands::invoke::run(context, &name, &arguments),
        Command::Run(args) => commands::run::run(context, &args),
        Command::Serve(args) => commands::serve::run(context, &args),
        Command::Init => commands::new::init(context),
        Command::New { name, typescript } => commands::new::skill(context, &name, typescript),
        Command::Stats { json, scope } => commands::stats::run(context, json, &scope),
        Command::Report(args) => commands::report::run(context, &args),
        Command::Explain { topic, markdown } => {
            commands::explain::run(context, topic.as_deref(), markdown)
        }
        Command::Deps { json } => commands::deps::run(context, json),
        Command::Scanners { json } => commands::scanners::run(context, json),
        Command::Trust { yes, revoke } => commands::trust::run(context, yes, revoke),
        Command::Plugin(args::Plugin::New { name, sdk }) => {
            commands::new::plugin(context, &name, sdk.as_deref())
        }
        Command::Schema { of } => commands::describe::schema(of),
        Command::Completions { shell } => commands::describe::completions(shell),
        Command::Reference => commands::describe::reference(),
    }
}
