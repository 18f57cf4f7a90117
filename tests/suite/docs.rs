//! The manual says what the program does.

use std::fs;
use std::process::Command;

use skillmap_tests::{Ran, Repo, checkout, path_with_tools, succeed};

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

/// Each `$ command` of a `console` block must print the lines that follow it.
#[test]
fn the_readme_commands_print_what_it_shows() {
    let repo = Repo::default();
    succeed(Command::new("cp").arg("-r").arg(checkout().join("examples")).arg(&repo.root));
    let _ = fs::remove_dir_all(repo.root.join("examples/.mandu"));
    let readme = fs::read_to_string(checkout().join("README.md")).unwrap();
    let blocks = readme.split("```console").skip(1).map(|rest| rest.split("\n```").next().unwrap());
    let sessions: Vec<_> = blocks.flat_map(|block| block.split("\n$ ").skip(1)).collect();
    assert!(sessions.len() >= 3);
    for session in sessions {
        let (typed, shown) = session.split_once('\n').unwrap_or((session, ""));
        let (folder, script) = typed
            .strip_prefix("cargo run -q --")
            .map_or(("examples", typed.to_owned()), |rest| (".", format!("skillmap{rest}")));
        let mut shell = repo.program("sh");
        shell
            .args(["-c", &script])
            .current_dir(repo.root.join(folder))
            .env("PATH", path_with_tools())
            .env("COLUMNS", "90");
        assert_eq!(Ran::of(&mut shell).exits(0).stdout.trim_end(), shown.trim_end(), "{typed}");
    }
}
