//! `watch` ends up where a fresh `generate` would.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use skillmap_tests::Repo;

use crate::trees;

struct Watching(Child);

impl Watching {
    fn start(repo: &Repo) -> Self {
        let log = fs::File::create(repo.home.join("log")).unwrap();
        let watching =
            Self(repo.command("watch").stdout(Stdio::piped()).stderr(log).spawn().unwrap());
        eventually("the watch starts", || log_of(repo).contains("Watching"));
        watching
    }
}

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn log_of(repo: &Repo) -> String {
    fs::read_to_string(repo.home.join("log")).unwrap()
}

/// The deadline only keeps a failure from hanging.
#[track_caller]
fn eventually(what: &str, holds: impl Fn() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !holds() {
        assert!(Instant::now() < deadline, "never: {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

#[test]
fn after_any_edits_the_output_equals_a_fresh_generate() {
    for seed in 60..64 {
        let (repo, mut random) = (Repo::default(), fastrand::Rng::with_seed(seed));
        trees::tree(seed).iter().for_each(|(path, text)| _ = repo.file(path, text));
        let _watching = Watching::start(&repo);
        for round in 0..25 {
            for _ in 0..random.usize(1..4) {
                let (file, text) = trees::file(&mut random);
                let depth = random.usize(1..=file.split('/').count());
                let above =
                    repo.root.join(file.split('/').take(depth).collect::<Vec<_>>().join("/"));
                // A path may not be there, and then the edit does nothing.
                let _ = match random.u8(..8) {
                    0 => fs::remove_dir_all(&above).or_else(|_| fs::remove_file(&above)),
                    1 => fs::rename(&above, above.with_file_name(format!("moved{round}"))),
                    2 => fs::rename(repo.root.join("web"), repo.root.join("api"))
                        .or_else(|_| fs::rename(repo.root.join("api"), repo.root.join("web"))),
                    3 => fs::write(
                        repo.place("skills.toml"),
                        ["", "exclude = ['c']"][random.usize(..2)],
                    ),
                    4 => fs::write(repo.place("saved.tmp"), text)
                        .and_then(|()| fs::rename(repo.place("saved.tmp"), repo.place(&file))),
                    _ => fs::write(repo.place(&file), text),
                };
            }
            let is_current = || {
                let check = repo.run("generate --check");
                // Two moved modules with one id rightly stop both commands.
                check.exit == Some(0) || check.stderr.contains("SKILL_E001")
            };
            eventually(&format!("seed {seed}, round {round}"), is_current);
        }
    }
}

#[test]
fn one_save_is_one_run_and_an_error_does_not_end_the_watch() {
    let repo = Repo::default();
    let mut watching = Watching::start(repo.skill("skills/a"));
    let mut lines = BufReader::new(watching.0.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.next().unwrap().ends_with("1 skill"));
    // Prepared outside the root, so that it arrives whole.
    fs::rename(repo.skill("../b").root.join("../b"), repo.place("skills/b")).unwrap();
    assert!(lines.next().unwrap().ends_with("2 skills"));
    repo.file("skills.toml", "exclud = []");
    eventually("the fault is shown", || log_of(&repo).contains("did you mean `exclude`"));
    fs::rename(
        repo.file("../good", "exclude = ['a', 'b']").root.join("../good"),
        repo.place("skills.toml"),
    )
    .unwrap();
    assert!(lines.next().unwrap().ends_with("0 skills"));
}
