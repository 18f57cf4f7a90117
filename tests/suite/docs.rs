//! The manual says what the program does.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX};
use std::fs;
use std::process::Command;

use skillmap_tests::{BUILT, Ran, Repo, checkout, path_with_tools, succeed};

#[test]
fn generated_pages_are_current() {
    for (command, file) in [
        ("explain --markdown", "docs/diagnostics.md"),
        ("reference", "docs/commands.md"),
        ("schema config", "schemas/skills.schema.json"),
        ("schema manifest", "schemas/manifest.schema.json"),
    ] {
        let is_current = Repo::default().run(command).exits(0).stdout
            == fs::read_to_string(checkout().join(file)).unwrap();
        assert!(is_current, "run `cargo run -q -- {command} > {file}`");
    }
}

#[test]
fn the_plugin_page_shows_the_scaffold() {
    let repo = Repo::default();
    repo.run("plugin new runbooks").exits(0);
    let source = repo.read("runbooks/src/lib.rs");
    let plugin = source.split("\n#[cfg(test)]").next().unwrap();
    assert!(fs::read_to_string(checkout().join("docs/plugins.md")).unwrap().contains(plugin));
}

/// Each page starts in a fresh clone of the example, and its blocks are taken in order:
///
/// - In a `console` block, each `$ command` must print the lines that follow it.
/// - A block marked `file=PATH` is written there, and one marked `append=PATH` is added to that file.
/// - The shell commands in a `<!-- setup` comment are run.
#[test]
fn the_commands_of_every_page_print_what_it_shows() {
    let docs = fs::read_dir(checkout().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.filter(|page| page.extension().is_some_and(|extension| extension == "md"));
    let mut commands = 0;
    for page in pages.chain([checkout().join("README.md")]) {
        let written = fs::read_to_string(&page).unwrap();
        if !written.contains("```console") {
            continue;
        }
        commands += written.matches("\n$ ").count();
        let replayed = replay(&written);
        if std::env::var_os("UPDATE_DOCS").is_some() {
            fs::write(&page, &replayed).unwrap();
        } else if let Some((shown, real)) =
            written.lines().zip(replayed.lines()).find(|(a, b)| a != b)
        {
            panic!(
                "{}: {shown:?} is now {real:?}; UPDATE_DOCS=1 rewrites the page",
                page.display()
            );
        }
    }
    assert!(commands > 40, "only {commands} commands were recognised");
}

/// The page with the real output of its commands.
fn replay(page: &str) -> String {
    let repo = Repo::named("bookshop");
    succeed(Command::new("cp").arg("-r").arg(checkout().join("examples/.")).arg(&repo.root));
    repo.sh("rm -rf .git .mandu; git init -qb main; git add -A; git commit -qm Start");
    if page.contains("from \"skillmap\"") {
        install_library(&repo);
    }
    let mut replayed = String::new();
    let mut lines = page.split_inclusive('\n');
    while let Some(opening) = lines.next() {
        replayed += opening;
        let closing = match opening {
            "<!-- setup\n" => "-->\n",
            _ if opening.starts_with("```") => "```\n",
            _ => continue,
        };
        let mut block: String = lines.by_ref().take_while(|line| *line != closing).collect();
        let mark = opening.trim_end().split(' ').next_back().unwrap();
        match mark.split_once('=') {
            Some(("file", path)) => _ = repo.file(path, &block),
            Some(("append", path)) => _ = repo.file(path, format!("{}\n{block}", repo.read(path))),
            _ if mark == "setup" => _ = repo.sh(&block),
            _ if mark == "```console" => block = replay_console(&repo, &block),
            _ => {}
        }
        replayed.extend([&block, closing]);
    }
    replayed
}

fn replay_console(repo: &Repo, block: &str) -> String {
    let mut replayed = String::new();
    for typed in block.lines().filter_map(|line| line.strip_prefix("$ ")) {
        let script = typed.replace("cargo run -q --", "skillmap").replace("--root examples", "");
        let mut shell = repo.program("bash");
        shell.args(["-c", &format!("exec 2>&1; {script}")]);
        let printed = Ran::of(shell.env("PATH", path_with_tools()).env("COLUMNS", "90")).stdout;
        replayed += &format!("$ {typed}\n");
        for line in printed.replace(repo.root.to_str().unwrap(), "/bookshop").trim_end().lines() {
            replayed.extend([line.trim_end(), "\n"]);
        }
    }
    replayed
}

/// Lays out what npm would install. `js/npm.test.ts` tests the packages themselves.
fn install_library(repo: &Repo) {
    let platform = repo.sh("node -p '`${process.platform}-${process.arch}`'");
    let platform = format!("node_modules/skillmap-{}", platform.trim());
    repo.file("node_modules/skillmap/package.json", r#"{"main": "index.cjs"}"#);
    repo.file(&format!("{platform}/package.json"), "{}");
    for name in ["index.cjs", "platform.cjs"] {
        let to = repo.place(&format!("node_modules/skillmap/{name}"));
        fs::copy(checkout().join("npm").join(name), to).unwrap();
    }
    let built = BUILT.join(format!("{DLL_PREFIX}skillmap_node{DLL_SUFFIX}"));
    fs::copy(built, repo.place(&format!("{platform}/skillmap.node"))).unwrap();
}
