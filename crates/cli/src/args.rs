//! The command line.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum, ValueHint};
use skillmap_workspace::{CallSettings, timeout_of};

use crate::failure::{Failure, Outcome};

/// Find every agent skill in a monorepo, merge them by priority, and hand them to agents.
#[derive(Parser)]
#[command(name = "skillmap", version, max_term_width = 100)]
#[command(
    after_help = "Exit status: 0 done, 1 findings, 2 bad arguments or config, 3 incomplete scan."
)]
pub(crate) struct Cli {
    #[command(subcommand)]
    pub(crate) command: Command,
    #[command(flatten)]
    pub(crate) global: Global,
}

#[derive(Args)]
#[command(next_help_heading = "Where to look")]
pub(crate) struct Global {
    /// The project's root [default: the nearest folder upward with skills.toml or .git]
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(crate) root: Option<PathBuf>,
    /// Another folder of skills, which outranks the project's; may be repeated
    #[arg(long, global = true, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(crate) dir: Vec<PathBuf>,
    /// Leave out user folders and git-ignored client folders, as the manifest does
    #[arg(long, global = true, conflicts_with = "dir")]
    pub(crate) project_only: bool,
    /// Load the plugins in skills.toml without `skillmap trust`, as in CI
    #[arg(long, global = true)]
    pub(crate) allow_plugins: bool,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub(crate) enum Command {
    /// Write the manifest and the modules of generated skills
    Generate(Generate),
    /// List the skills that agents see
    List {
        /// Print skills and diagnostics as JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// Show one skill
    Show {
        /// An id, name or alias
        id: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Lint every skill, and fail on a stale manifest
    Check(Check),
    /// Show what a change does to agents
    Diff {
        /// Compare the working tree with its merge base with this commit
        #[arg(value_name = "REF", default_value = "HEAD")]
        reference: String,
        /// How to print the changes
        #[arg(long, value_enum, default_value = "text")]
        format: crate::commands::diff::Format,
    },
    /// Explain why a path or name is, or is not, a skill
    Why {
        /// A file, a folder, or a skill's id or name
        #[arg(value_name = "PATH|NAME", value_hint = ValueHint::AnyPath)]
        subject: String,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Keep the output current as files change
    Watch {
        /// Keep the clients' folders current too
        #[arg(long)]
        sync: bool,
    },
    /// Show which skills each agent client sees here, and which it misses
    Clients {
        /// Show this client in full: claude, codex, copilot, cursor, gemini, opencode, cline, pi,
        /// ziva or logician
        name: Option<String>,
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Put every skill into the folders that agent clients read
    Sync(Sync),
    /// Print names and descriptions for a system prompt
    Catalog(Catalog),
    /// Rank skills for a task
    Search(Search),
    /// Print a skill's full instructions for an agent
    Invoke {
        /// An id, name, alias or /skill:name
        name: String,
        /// Replace $ARGUMENTS, or else follow the instructions
        #[arg(trailing_var_arg = true, allow_hyphen_values = true, value_name = "ARGS")]
        arguments: Vec<String>,
    },
    /// Call a skill and print its result as JSON
    Run(Run),
    /// Serve skills to an MCP client over stdio
    Serve(Serve),
    /// Write a commented skills.toml
    Init,
    /// Start a skill in the current package
    New {
        /// Lower-case letters, digits and hyphens
        name: String,
        /// Make a callable TypeScript module instead of a SKILL.md
        #[arg(long)]
        typescript: bool,
    },
    /// Show skills and estimated tokens by scope
    Stats {
        /// Print JSON
        #[arg(long)]
        json: bool,
        #[command(flatten)]
        scope: Scope,
    },
    /// Make a page or a table of all skills, to share with a team
    Report(crate::commands::report::Arguments),
    /// Explain a rule or code, or list them all
    Explain {
        /// As a finding shows it
        #[arg(value_name = "CODE|RULE")]
        topic: Option<String>,
        /// Print docs/diagnostics.md
        #[arg(long, hide = true)]
        markdown: bool,
    },
    /// List the installed packages that ship skills
    Deps {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// List the scanners and what each found
    Scanners {
        /// Print JSON
        #[arg(long)]
        json: bool,
    },
    /// Allow the plugins in skills.toml to load
    Trust {
        /// Answer yes without asking
        #[arg(long, short)]
        yes: bool,
        /// Withdraw the trust
        #[arg(long)]
        revoke: bool,
    },
    /// Write a scanner of your own
    #[command(subcommand)]
    Plugin(Plugin),
    /// Print the JSON Schema of skills.toml or the manifest
    Schema { of: SchemaOf },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Print docs/commands.md
    #[command(hide = true)]
    Reference,
}

#[derive(Args)]
pub(crate) struct Scope {
    /// Keep the skills under DIR and those of the scopes above it
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub(crate) scope: Option<PathBuf>,
}

impl Scope {
    pub(crate) fn folder(&self) -> Option<&Path> {
        self.scope.as_deref()
    }
}

#[derive(Args)]
pub(crate) struct Generate {
    /// Print the manifest and write nothing
    #[arg(long)]
    pub(crate) stdout: bool,
    /// Write nothing, and fail if the output is stale
    #[arg(long, conflicts_with = "stdout")]
    pub(crate) check: bool,
    /// Set generatedAt, which is otherwise the epoch
    #[arg(long, value_name = "RFC 3339|now", value_parser = timestamp, num_args = 0..=1, default_missing_value = "now")]
    pub(crate) timestamp: Option<String>,
}

fn timestamp(typed: &str) -> Result<String, String> {
    let moment = if typed == "now" { Ok(jiff::Timestamp::now()) } else { typed.parse() };
    moment
        .map(|moment| format!("{moment:.3}"))
        .map_err(|_| "write `now`, or a time such as 2027-01-31T09:00:00Z".into())
}

#[derive(Args)]
pub(crate) struct Sync {
    #[command(flatten)]
    pub(crate) scope: Scope,
    /// Print every change and make none
    #[arg(long)]
    pub(crate) dry_run: bool,
    /// Change nothing, and fail if an entry is stale
    #[arg(long, conflicts_with_all = ["dry_run", "clean"])]
    pub(crate) check: bool,
    /// Remove all that sync made
    #[arg(long, conflicts_with = "scope")]
    pub(crate) clean: bool,
}

#[derive(Args)]
pub(crate) struct Check {
    /// Report only on these files and folders
    #[arg(value_name = "PATH")]
    pub(crate) paths: Vec<PathBuf>,
    /// Fail on warnings too
    #[arg(long)]
    pub(crate) strict: bool,
    /// Make the safe fixes
    #[arg(long)]
    pub(crate) fix: bool,
    /// With --fix, print the changes as a diff and make none
    #[arg(long, requires = "fix", conflicts_with = "format")]
    pub(crate) dry_run: bool,
    /// Report only this rule; may be repeated
    #[arg(long, value_name = "NAME")]
    pub(crate) rule: Vec<String>,
    /// Accept every finding into skills.baseline.json, so that only new ones count
    #[arg(long, conflicts_with_all = ["paths", "rule", "fix", "no_baseline"])]
    pub(crate) update_baseline: bool,
    /// Report the findings in skills.baseline.json too
    #[arg(long)]
    pub(crate) no_baseline: bool,
    /// How to print the findings
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: CheckFormat,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub(crate) enum CheckFormat {
    #[default]
    Text,
    Concise,
    Json,
    Sarif,
    Github,
}

#[derive(Args)]
pub(crate) struct Catalog {
    /// A hard limit on the output
    #[arg(long, value_name = "N", default_value_t = skillmap_workspace::CatalogOptions::default().max_chars)]
    pub(crate) max_chars: usize,
    /// Spend the budget on the best matches for this task
    #[arg(long = "for", value_name = "TASK")]
    pub(crate) task: Option<String>,
    /// The syntax
    #[arg(long, value_enum, default_value_t)]
    pub(crate) format: CatalogFormat,
    #[command(flatten)]
    pub(crate) scope: Scope,
}

#[derive(Clone, Copy, Default, ValueEnum)]
pub(crate) enum CatalogFormat {
    #[default]
    Xml,
    Markdown,
    Json,
}

#[derive(Args)]
pub(crate) struct Search {
    /// The task, in your own words
    #[arg(required = true)]
    pub(crate) query: Vec<String>,
    /// The most skills to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    pub(crate) limit: usize,
    /// Print JSON
    #[arg(long)]
    pub(crate) json: bool,
    #[command(flatten)]
    pub(crate) scope: Scope,
}

#[derive(Args)]
pub(crate) struct Run {
    /// An id, name or alias
    pub(crate) id: String,
    /// The input; `-` reads stdin
    #[arg(long, value_name = "JSON|@FILE|-", default_value = "{}", allow_hyphen_values = true)]
    pub(crate) input: String,
    #[command(flatten)]
    pub(crate) calling: Calling,
}

#[derive(Args)]
pub(crate) struct Serve {
    /// Offer each skill whose id matches as a tool of its own; may be repeated
    #[arg(long, value_name = "GLOB")]
    pub(crate) tool: Vec<String>,
    /// Offer the run_skill tool, which can run any skill
    #[arg(long)]
    pub(crate) allow_run: bool,
    #[command(flatten)]
    pub(crate) scope: Scope,
    #[command(flatten)]
    pub(crate) calling: Calling,
}

#[derive(Args)]
pub(crate) struct Calling {
    /// Where http skills send their requests
    #[arg(long, value_name = "URL")]
    base_url: Option<String>,
    /// A header for http skills, such as 'Authorization: Bearer ${API_TOKEN}'; may be repeated
    #[arg(long, value_name = "NAME: VALUE")]
    header: Vec<String>,
    /// Stop a call after this long
    #[arg(long, value_name = "SECONDS", value_parser = timeout)]
    timeout: Option<Duration>,
}

fn timeout(typed: &str) -> Result<Duration, &'static str> {
    typed.parse().ok().and_then(timeout_of).ok_or("give seconds, from above 0 to 2000000")
}

impl Calling {
    pub(crate) fn settings(&self) -> Outcome<CallSettings> {
        // clap's own error would quote the value, which may be a credential.
        let headers = self.header.iter().map(|typed| {
            let is_name =
                |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
            let (name, value) =
                typed.split_once(':').filter(|(name, _)| !name.is_empty() && is_name(name))?;
            Some((name.to_owned(), value.trim().to_owned()))
        });
        let headers = headers.collect::<Option<_>>();
        let headers =
            headers.ok_or_else(|| Failure::usage("--header must be written as 'Name: value'"))?;
        Ok(CallSettings { base_url: self.base_url.clone(), headers, timeout: self.timeout })
    }
}

#[derive(Subcommand)]
pub(crate) enum Plugin {
    /// Make a crate in ./NAME that builds as it is
    New {
        /// Lower-case letters, digits and hyphens
        name: String,
        /// Take the SDK from this checkout of skillmap instead of copying it in
        #[arg(long, value_name = "PATH|GIT_URL")]
        sdk: Option<String>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum SchemaOf {
    Config,
    Manifest,
}
