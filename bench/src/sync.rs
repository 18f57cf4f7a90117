//! `sync` and `deps` against the npm tools that do the same jobs.

use std::fs;
use std::path::{Path, PathBuf};

use crate::timing::{in_turn, in_turn_after, table};
use crate::tools::{Tools, succeed};
use crate::trees::{self, SHAPES};

const PEERS: &str = "skills@1.8.1 @tanstack/intent@0.4.0 pnpm@10.34.11";

pub(crate) fn report(tools: &Tools) {
    let programs = install_peers(tools);
    let columns = ["Tree", "no change, ms", "÷ `list --json`", "first, ms", "`skills add` ÷ first"];
    table("`sync`", &columns);
    for shape in [SHAPES[0], SHAPES[1], trees::MANY_SKILLS] {
        let root = tools.tree_from(&format!("{} to sync", shape.name), |root| shape.write(root, 1));
        let reset = || {
            for folder in [".agents", ".claude"] {
                let _ = fs::remove_dir_all(root.join(folder));
            }
        };
        let arguments = "add . --full-depth --yes --skill * --agent claude-code codex";
        let mut peer = tools.command(&programs.join("skills"), &root, arguments);
        peer.env("DO_NOT_TRACK", "1");
        let [first, peer] =
            [tools.skillmap(&root, "sync"), peer].map(|one| in_turn_after(vec![one], reset)[0].ms);
        reset();
        let again =
            in_turn(vec![tools.skillmap(&root, "sync"), tools.skillmap(&root, "list --json")]);
        let (own, list) = (again[0].ms, again[1].ms);
        println!(
            "| {} | {own:.1} | {:.2} | {first:.1} | {:.0} |",
            shape.name,
            own / list,
            peer / first
        );
    }

    let root =
        tools.tree_from("a pnpm workspace", |root| install_workspace(tools, &programs, root));
    let costs = in_turn(vec![
        tools.skillmap(&root, "deps"),
        tools.command(&programs.join("intent"), &root, "list"),
    ]);
    table("`deps`", &["Tree", "ms", "`intent list` ÷ it"]);
    println!("| a pnpm workspace | {:.1} | {:.0} |", costs[0].ms, costs[1].ms / costs[0].ms);
}

fn install_peers(tools: &Tools) -> PathBuf {
    let folder = tools.built.with_file_name("peers");
    trees::write(&folder.join("package.json"), "{}");
    succeed(
        std::process::Command::new("npm")
            .arg("install")
            .args(PEERS.split(' '))
            .current_dir(&folder),
    );
    folder.join("node_modules/.bin")
}

fn install_workspace(tools: &Tools, programs: &Path, root: &Path) {
    for (file, contents) in [
        (".gitignore", "node_modules\n"),
        ("package.json", r#"{"private": true}"#),
        ("pnpm-workspace.yaml", "packages: [apps/*]\n"),
        (
            "apps/web/package.json",
            r#"{"dependencies": {"@tanstack/react-router": "1", "@reduxjs/toolkit": "2", "react": "19"}}"#,
        ),
        (
            "apps/api/package.json",
            r#"{"dependencies": {"@trpc/server": "11", "express": "5", "@electric-sql/client": "1"}}"#,
        ),
    ] {
        trees::write(&root.join(file), contents);
    }
    let mut pnpm = tools.command(&programs.join("pnpm"), root, "install --ignore-scripts");
    // The user's own npm settings say which registry to use.
    succeed(pnpm.envs(std::env::home_dir().map(|home| ("HOME", home))));
}
