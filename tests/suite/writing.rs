//! Every file is whole after any failure, old or new, and the next run completes the rest.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Instant;

use skillmap_tests::Repo;

use crate::faults::{limited, unprivileged};

const MANIFEST: &str = ".mandu/skills/manifest.json";

fn seeds(repo: &Repo, resource: &str) {
    for number in 100..160 {
        repo.file(
            &format!("spec/seeds/{number}_a.seed.ts"),
            format!("export default {{ resource: '{resource}' }};"),
        );
    }
}

fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let read = |path: PathBuf| {
        if path.is_dir() { files(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() }
    };
    fs::read_dir(folder).unwrap().flat_map(|entry| read(entry.unwrap().path())).collect()
}

/// Kills `command` at seeded moments of its run, each time after `reset`, until enough kills have
/// landed in the middle of its writing.
fn survives_kills(repo: &Repo, command: &str, reset: impl Fn()) {
    const MID_WRITE_KILLS: usize = 5;
    reset();
    let (old, started) = (files(&repo.root), Instant::now());
    repo.run(command).exits(0);
    let (whole_run, new) = (started.elapsed(), files(&repo.root));
    assert_ne!(old, new);
    let (mut random, mut landed) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..500 {
        reset();
        let mut child =
            repo.command(command).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_run.mul_f64(random.f64() * 1.2));
        child.kill().and_then(|()| child.wait()).unwrap();
        let now = files(&repo.root);
        assert!(old.keys().all(|file| now[file] == old[file] || now[file] == new[file]));
        landed += usize::from(now != old && now != new);

        repo.run(command).exits(0);
        assert_eq!(files(&repo.root).keys().collect::<Vec<_>>(), new.keys().collect::<Vec<_>>());
        assert!(files(&repo.root) == new);
        if landed == MID_WRITE_KILLS {
            return;
        }
    }
    panic!("only {landed} kills landed during a write");
}

#[test]
fn a_killed_generate_loses_nothing() {
    let repo = Repo::default();
    survives_kills(&repo, "generate", || {
        seeds(&repo, "old");
        repo.run("generate").exits(0);
        seeds(&repo, "new");
    });
}

#[test]
fn a_killed_fix_loses_nothing() {
    let repo = Repo::default();
    survives_kills(&repo, "check --fix", || {
        (0..40).for_each(|number| {
            _ = repo.file(&format!("skills/s{number}/SKILL.md"), "---\ndescription: a: b\n---\n")
        });
    });
}

#[test]
fn a_write_that_fails_changes_nothing() {
    let repo = Repo::default();
    seeds(&repo, "old");
    repo.run("generate").exits(0);
    seeds(&repo, "new");
    let before = files(&repo.root);
    // The modules fit and the manifest does not, as when a disk fills midway.
    limited(&repo, "trap '' XFSZ; ulimit -f 8", "generate").exits(3).says("cannot write");
    assert!(files(&repo.root) == before);
    let output = repo.place(".mandu/skills");
    fs::set_permissions(&output, fs::Permissions::from_mode(0o555)).unwrap();
    unprivileged(&repo, "generate").exits(3).says("permissions");
    fs::set_permissions(&output, fs::Permissions::from_mode(0o755)).unwrap();
    assert!(files(&repo.root) == before);
}

#[test]
fn runs_at_once_agree_and_an_unchanged_file_is_not_rewritten() {
    let repo = Repo::default();
    seeds(&repo, "a");
    std::thread::scope(|scope| {
        (0..6).for_each(|_| _ = scope.spawn(|| repo.run("generate").exits(0)))
    });
    let inode = repo.place(MANIFEST).metadata().unwrap().ino();
    repo.run("generate").exits(0).says("Up to date");
    assert_eq!(
        (repo.place(MANIFEST).metadata().unwrap().ino(), files(&repo.place(".mandu")).len()),
        (inode, 62)
    );
}

#[test]
fn no_link_leads_a_write_out_of_the_root() {
    for link in [".mandu", ".mandu/skills", ".mandu/skills/generated"] {
        let repo = Repo::default();
        seeds(repo.link(link, &repo.home), "a");
        repo.run("generate").exits(3).says("unsafe-write");
        assert_eq!(fs::read_dir(&repo.home).unwrap().count(), 0);
    }
}

#[test]
fn only_what_generate_wrote_is_replaced() {
    let repo = Repo::default();
    seeds(&repo, "a");
    repo.file(MANIFEST, "{\n  \"version\": 1,\n<<<<<<< ours\n=======\n>>>>>>> theirs\n")
        .run("generate --check")
        .exits(1)
        .says("SKILL_E002");
    repo.run("generate").exits(0);
    let module = ".mandu/skills/generated/seed-100_a.ts";
    repo.file(module, repo.read(module) + "// edit").run("generate --check").exits(1).says(module);
    for (file, foreign) in [
        (module, "export const mine = 1;"),
        (MANIFEST, r#"{"name": "my app"}"#),
        (MANIFEST, r#"{"version": 2, "skills": []}"#),
    ] {
        repo.file(file, foreign).run("generate").exits(3).says(file);
        assert_eq!(repo.read(file), foreign);
        fs::remove_file(repo.place(file)).unwrap();
    }
}

#[test]
fn a_skill_inside_the_output_folder_is_named() {
    let repo = Repo::default();
    repo.skill("skills/a")
        .file("skills.toml", "output.dir = 'skills'")
        .run("generate")
        .says("skills/a: it lies in the output folder");
}

#[test]
fn modules_that_differ_only_in_case_are_refused() {
    let repo = Repo::default();
    for scope in ["Web", "web"] {
        repo.file(&format!("{scope}/spec/seeds/001_a.seed.ts"), "export default {};");
    }
    repo.run("generate").exits(1).says("SKILL_E001").says("case");
}

#[test]
fn an_ignored_output_comes_with_the_lines_that_fix_it() {
    let repo = Repo::default();
    let ran = repo.skill("skills/a").file(".gitignore", ".mandu/\n").run("generate").exits(0);
    let lines: Vec<_> =
        ran.stderr.lines().map(str::trim).filter(|line| line.starts_with(['!', '/'])).collect();
    repo.file(".gitignore", format!(".mandu/\n{}\n", lines.join("\n"))).file(".mandu/cache", "");
    assert_eq!(repo.run("generate").stderr, "");
    let tracked = skillmap_tests::succeed(
        repo.program("sh").args(["-c", "git init -q && git add . && git ls-files .mandu"]),
    );
    assert_eq!(tracked.trim(), MANIFEST);
}
