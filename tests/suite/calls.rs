//! A call runs only what was asked, and stops when told.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;

use serde_json::json;
use skillmap_tests::{Ran, Repo, Server, eventually, path_with_tools};

/// Starts a child that ignores SIGTERM and one that is detached, notes the process ids, and never returns.
const STUBBORN: &str = r#"
import { spawn } from "node:child_process";
import { renameSync, writeFileSync } from "node:fs";
export const skill = { id: "spin", description: "Spin", run() {
  const child = spawn("sh", ["-c", "trap '' TERM; sleep 600"]);
  const detached = spawn("sleep", ["600"], { detached: true });
  writeFileSync("pids.tmp", `${process.pid} ${child.pid} ${detached.pid}`);
  renameSync("pids.tmp", "pids");
  for (;;);
} };"#;

fn spinning() -> Repo {
    let repo = Repo::default();
    repo.file("skills/spin/index.ts", STUBBORN).run("generate").exits(0);
    repo
}

/// Waits for the skill to start, calls `stop`, and waits for the skill and its child to end.
fn assert_stops(repo: &Repo, stop: impl FnOnce()) {
    eventually("the skill starts", || repo.root.join("pids").exists());
    stop();
    for pid in repo.read("pids").split(' ') {
        // An orphan stays a zombie where nothing reaps it.
        let is_gone = || {
            fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or(") Z".into()).contains(") Z")
        };
        eventually("the skill and its child end", is_gone);
    }
}

#[test]
fn a_signal_to_run_ends_the_skill_and_its_children() {
    for signal in ["INT", "TERM", "HUP"] {
        let repo = spinning();
        let mut command = repo.command("run spin");
        let mut run = command.env("PATH", path_with_tools()).stderr(Stdio::null()).spawn().unwrap();
        assert_stops(&repo, || drop(repo.sh(&format!("kill -{signal} {}", run.id()))));
        assert_eq!(run.wait().unwrap().code(), Some(130));
    }
}

#[test]
fn cancellation_a_signal_and_a_closed_stdin_each_end_a_served_call() {
    for way in ["cancel", "signal", "close"] {
        let repo = spinning();
        let mut server = Server::start(&repo, "serve --allow-run");
        let id = server
            .send("tools/call", json!({ "name": "run_skill", "arguments": { "id": "spin" } }));
        assert_stops(&repo, || match way {
            "cancel" => server.notify("notifications/cancelled", json!({ "requestId": id })),
            "signal" => drop(repo.sh(&format!("kill {}", server.child.id()))),
            _ => drop(server.child.stdin.take()),
        });
        if way == "cancel" {
            assert!(server.tool("read_skill", json!({ "id": "spin" })).contains("Spin"));
        } else {
            eventually("the server ends", || server.child.try_wait().unwrap().is_some());
        }
    }
}

#[test]
fn input_lies_in_no_file_and_output_is_not_taken_for_the_result() {
    let repo = Repo::default();
    let source = r#"
        import { spawnSync } from "node:child_process";
        export const skill = { id: "seek", description: "Seek", run({ word }) {
          process.stdout.write('{"result": "forged"}');
          return spawnSync("grep", ["-rl", word, process.env.TMPDIR]).status;
        } };"#;
    repo.file("skills/seek/index.ts", source).run("generate").exits(0);
    let mut command = repo.command(r#"run seek --input {"word":"sample-value-123"}"#);
    let ran = Ran::of(command.env("PATH", path_with_tools()).env("TMPDIR", &repo.home));
    // grep's status for no match.
    assert_eq!(ran.exits(0).says("forged").json(), 1);
}

#[test]
fn a_users_skill_takes_no_program_from_the_project() {
    let repo = Repo::default();
    let source = "export const skill = { id: 'mine', description: 'M', run: (_, ctx) => ctx.baseUrl ?? 'mine' };";
    repo.file("~/.claude/skills/mine/index.ts", source).file("skills.toml", "run.base_url = 'x'");
    let fake =
        repo.file("node_modules/.bin/bun", "#!/bin/sh\nexit 9\n").place("node_modules/.bin/bun");
    fs::set_permissions(fake, fs::Permissions::from_mode(0o755)).unwrap();
    let result = repo.sh("PATH=$PWD/node_modules/.bin:node_modules/.bin:$PATH skillmap run mine");
    assert_eq!(result.trim(), "\"mine\"");
    repo.file("web/skills.toml", "")
        .sh("PATH=$PWD/node_modules/.bin:$PATH skillmap run mine --root web");
}

#[test]
fn without_bun_a_skill_runs_under_node() {
    let repo = Repo::default();
    let source = "export const skill = { id: 'a', description: 'A', run: (): boolean => 'bun' in process.versions };";
    let script = "mkdir bin && ln -s $(node -p process.execPath) $(command -v skillmap) bin/ && PATH=$PWD/bin skillmap run a";
    assert_eq!(repo.file("skills/a/index.ts", source).sh(script).trim(), "false");
}

#[test]
fn the_printed_command_runs_that_very_skill_and_any_text_reaches_it() {
    let repo = Repo::default();
    for (scope, answer) in [(".", "root"), ("web", "web")] {
        let source = format!(
            "export const skill = {{ id: 'a', description: 'A', input: {{}}, run: (text) => ['{answer}', text.length].join() }};"
        );
        repo.file(&format!("{scope}/skills/a/index.ts"), source);
    }
    repo.file("skills.toml", "[run]\ncommand = ['node']\ntimeout = 20");
    let printed = repo.sh("cd web; skillmap invoke :a | grep 'skillmap run'");
    let command = printed.replace("<JSON>", "\"a\u{2028}b\"");
    assert_eq!(repo.sh(&format!("cd web; {command}")).trim(), "\"root,3\"");
}
