//! Installs the real clients, and runs them with no network. It needs Linux and Node 26.
//!
//! With no argument, it records what they list on the awkward trees, for the suite to replay.
//! Given folders, it compares them with `skillmap clients` on a copy of each, around a sync.
//! Given `--mcp`, it connects each to `skillmap serve` by the lines in docs/agents.md.

use std::io::{BufRead, BufReader, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use serde_json::{Value, json};
use skillmap_tests::clients::{Listings, on_awkward_trees};
use skillmap_tests::{BUILT, Repo, checkout, path_with_tools, succeed};

fn main() {
    let programs = install();
    if env::args().nth(1).as_deref() == Some("--mcp") {
        return connect(&programs);
    }
    let list = |repo: &Repo| {
        let real = real_listings(&programs, repo);
        for (client, predicted) in repo.predicted_listings() {
            assert_eq!(real[&client], predicted, "{client} (left) differs from the table (right)");
            println!("{client} lists {}, as the table says", predicted.len());
        }
        real
    };
    if env::args().len() == 1 {
        let recorded = serde_json::to_string_pretty(&on_awkward_trees(list)).unwrap() + "\n";
        return fs::write(checkout().join("tests/clients/recorded.json"), recorded).unwrap();
    }
    for folder in env::args().skip(1) {
        let repo = Repo::default();
        succeed(Command::new("cp").arg("-a").arg(Path::new(&folder).join(".")).arg(&repo.root));
        repo.sh("git init -q");
        println!("{folder} has {} skills", repo.run("list --json").each("skills", "id").len());
        list(&repo);
        print!("{}", repo.run("sync").stdout);
        list(&repo);
    }
}

fn install() -> PathBuf {
    let folder = BUILT.with_file_name("real-clients");
    fs::create_dir_all(&folder).unwrap();
    fs::copy(checkout().join("tests/clients/package.json"), folder.join("package.json")).unwrap();
    succeed(Command::new("npm").args(["install", "--no-audit", "--no-fund"]).current_dir(&folder));
    folder.join("node_modules/.bin")
}

fn offline(programs: &Path, repo: &Repo, line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = repo.program("unshare");
    command.arg("-rn").arg(programs.join(words.next().unwrap())).args(words);
    command.env("PATH", path_with_tools()).stderr(Stdio::null());
    command
}

fn connect(programs: &Path) {
    let repo = Repo::default();
    repo.skill("skills/a").sh("git init -q");
    let said = |line: &str| succeed(offline(programs, &repo, line).stdin(Stdio::null()));
    let expect = |client: &str, text: String, wanted: &str| {
        assert!(text.contains(wanted), "{client}: {text}");
        println!("{client}: {wanted}");
    };

    said("claude mcp add --scope project skillmap -- skillmap serve");
    expect("claude", said("claude mcp list"), "Pending approval");
    repo.file("~/.claude/settings.json", r#"{"enabledMcpjsonServers": ["skillmap"]}"#);
    expect("claude", said("claude mcp list"), "Connected");

    said("codex mcp add skillmap -- skillmap serve");
    let requests = [
        json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": "test", "version": "1" } } }),
        json!({ "method": "initialized" }),
        json!({ "id": 2, "method": "mcpServerStatus/list", "params": {} }),
    ];
    let tools =
        converse(offline(programs, &repo, "codex app-server"), &requests, "/result/data/0/tools");
    expect("codex", tools.to_string(), "mandu_ai_brief");

    repo.file(
        "opencode.json",
        r#"{"mcp": {"skillmap": {"type": "local", "command": ["skillmap", "serve"]}}}"#,
    );
    expect("opencode", said("opencode mcp list"), "connected");
}

fn real_listings(programs: &Path, repo: &Repo) -> Listings {
    let offline = |line: &str| offline(programs, repo, line);
    // OpenCode cuts its output short in a pipe.
    let printed = |line: &str| {
        let file = repo.home.join("printed.json");
        offline(line).stdout(fs::File::create(&file).unwrap()).status().unwrap();
        serde_json::from_slice::<Value>(&fs::read(file).unwrap()).unwrap()
    };
    let claude = converse(
        offline("claude -p --input-format stream-json --output-format stream-json --verbose"),
        &[
            json!({ "type": "control_request", "request_id": "1", "request": { "subtype": "initialize" } }),
        ],
        "/response/response/commands",
    );
    let codex = converse(
        offline("codex app-server"),
        &[
            json!({ "id": 1, "method": "initialize", "params": { "clientInfo": { "name": "test", "version": "1" } } }),
            json!({ "method": "initialized" }),
            json!({ "id": 2, "method": "skills/list", "params": {} }),
        ],
        "/result/data/0/skills",
    );
    let root = repo.root.to_str().unwrap();
    let all = [
        ("claude", names(&claude, "source", "project")),
        ("codex", names(&codex, "scope", "repo")),
        ("copilot", names(&printed("copilot skill list --json"), "source", "project")),
        ("opencode", names(&printed("opencode debug skill"), "location", root)),
    ];
    all.into_iter().map(|(client, names)| (client.to_owned(), names)).collect()
}

/// Sends `requests`, and gives what lies at `pointer` in the first reply that has it.
fn converse(mut command: Command, requests: &[Value], pointer: &str) -> Value {
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    for request in requests {
        writeln!(child.stdin.as_ref().unwrap(), "{request}").unwrap();
    }
    let found = BufReader::new(child.stdout.take().unwrap()).lines().find_map(|line| {
        serde_json::from_str::<Value>(&line.unwrap()).ok()?.pointer(pointer).cloned()
    });
    child.wait().unwrap();
    found.expect("the client ended without a list")
}

/// The names of the skills whose `key` starts so. Where `name` differs from the folder's, Claude
/// Code takes both, and gives the folder's as an alias.
fn names(skills: &Value, key: &str, start: &str) -> Vec<String> {
    let is_wanted =
        |skill: &&Value| skill[key].as_str().is_some_and(|text| text.starts_with(start));
    let name =
        |skill: &Value| skill["aliases"][0].as_str().or(skill["name"].as_str()).unwrap().to_owned();
    let mut names: Vec<_> = skills.as_array().unwrap().iter().filter(is_wanted).map(name).collect();
    names.sort();
    names
}
