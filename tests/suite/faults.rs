//! Odd files and passed limits are named, and cost no neighbour.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::CommandExt;
use std::process::Command;

use skillmap_tests::{BUILT, Ran, Repo, succeed};

/// skillmap under a shell's `ulimit` settings.
pub(crate) fn limited(repo: &Repo, limits: &str, arguments: &str) -> Ran {
    let script = format!("{limits}; exec \"$0\" {arguments}");
    Ran::of(
        repo.program("bash")
            .args(["-c", &script])
            .arg(BUILT.join("skillmap"))
            .env("RAYON_NUM_THREADS", "2"),
    )
}

/// skillmap as a user whom permissions bind.
pub(crate) fn unprivileged(repo: &Repo, arguments: &str) -> Ran {
    const NOBODY: u32 = 65534;
    if repo.root.metadata().unwrap().uid() != 0 {
        return repo.run(arguments);
    }
    fs::set_permissions(repo.root.parent().unwrap(), fs::Permissions::from_mode(0o755)).unwrap();
    let copy = repo.home.join("skillmap");
    // Another process copies it, so that no thread here holds it open for writing.
    succeed(Command::new("cp").arg(BUILT.join("skillmap")).arg(&copy));
    Ran::of(repo.program(copy).args(arguments.split(' ')).uid(NOBODY).gid(NOBODY))
}

#[test]
fn what_is_not_a_readable_file_is_named() {
    let repo = Repo::default();
    repo.skill("skills/good")
        .file("skills/folder/SKILL.md/inner", "")
        .file("skills/latin/SKILL.md", b"---\ndescription: caf\xE9\n---\n");
    succeed(
        Command::new("mkfifo")
            .arg(repo.place("skills/pipe/SKILL.md"))
            .arg(repo.place("skills/good/.gitignore")),
    );
    let _socket =
        std::os::unix::net::UnixListener::bind(repo.place("skills/socket/SKILL.md")).unwrap();
    fs::create_dir(repo.root.join("skills").join(OsStr::from_bytes(b"caf\xE9"))).unwrap();
    repo.link("skills/to-pipe/SKILL.md", "../pipe/SKILL.md");
    let listed = repo.run("list --json").exits(0);
    assert_eq!(listed.each("skills", "id"), ["good"]);
    let named = [
        "caf\u{FFFD}",
        "folder/SKILL.md",
        "latin/SKILL.md",
        "pipe/SKILL.md",
        "socket/SKILL.md",
        "to-pipe/SKILL.md",
    ];
    assert_eq!(listed.each("diagnostics", "path"), named.map(|path| format!("skills/{path}")));
    repo.run("check").exits(1);
    repo.run("show good").exits(0);
}

#[test]
fn an_unreadable_folder_or_file_makes_the_scan_incomplete() {
    for (locked, code) in
        [("skills/locked", "list_failed"), ("skills/locked/SKILL.md", "read_failed")]
    {
        let repo = Repo::default();
        repo.skill("skills/good").skill("skills/locked");
        fs::set_permissions(repo.place(locked), fs::Permissions::from_mode(0o000)).unwrap();
        assert_eq!(
            unprivileged(&repo, "list --json").exits(3).says(code).each("skills", "id"),
            ["good"]
        );
        assert_eq!(unprivileged(&repo, "generate --stdout").exits(3).says(locked).stdout, "");
        fs::set_permissions(repo.place(locked), fs::Permissions::from_mode(0o755)).unwrap();
    }
}

#[test]
fn a_user_folder_that_cannot_be_reached_is_named() {
    let repo = Repo::default();
    repo.skill("~/.claude/skills/a");
    fs::set_permissions(repo.place("~/.claude"), fs::Permissions::from_mode(0o000)).unwrap();
    unprivileged(&repo, "list").exits(0).says(".claude/skills: cannot reach the folder");
    fs::set_permissions(repo.place("~/.claude"), fs::Permissions::from_mode(0o755)).unwrap();
}

#[test]
fn a_file_that_vanishes_during_the_scan_is_named() {
    // With one thread, the plugin's scan of one note removes the other before that is read. Small
    // files would be read together.
    let text = "x".repeat(1 << 20);
    let repo = crate::plugins::with_fault("vanish");
    let ran = Ran::of(
        repo.file("a.note", &text)
            .file("b.note", &text)
            .command("generate --allow-plugins")
            .env("RAYON_NUM_THREADS", "1"),
    );
    ran.exits(3).says("vanished during the scan");
}

#[test]
fn each_limit_refuses_under_a_cap_on_memory_and_processor_time() {
    let header = |extra: String| format!("---\ndescription: A\n{extra}\n---\n");
    let module = |extra: String| {
        format!("{extra}\nexport const skill = {{ id: 'm', description: 'M', input, run() {{}} }};")
    };
    let doubling = |step: &str| {
        (1..64)
            .map(|n| step.replace('N', &n.to_string()).replace('M', &(n - 1).to_string()))
            .collect::<String>()
    };
    for (file, contents, limit) in [
        ("SKILL.md", "x".repeat(17 << 20), "file size limit"),
        ("SKILL.md", "x".repeat(3 << 20), "bytes in a SKILL.md"),
        ("SKILL.md", header(format!("k: {}", "x".repeat(100_000))), "bytes in frontmatter"),
        ("SKILL.md", header(format!("k: {}", "[".repeat(30_000))), "nesting of frontmatter"),
        (
            "SKILL.md",
            header(format!("k0: &k0 x\n{}", doubling("kN: &kN [*kM, *kM]\n"))),
            "aliases expand",
        ),
        ("index.ts", module(format!("const input = {}1;", "a ? b : ".repeat(500_000))), "nesting"),
        ("index.ts", module(" ".repeat(5 << 20)), "bytes in a TypeScript file"),
        (
            "index.ts",
            module(format!("const input = {}{};", "[".repeat(1_000_000), "]".repeat(1_000_000))),
            "nesting",
        ),
        (
            "index.ts",
            module(format!("const k0 = 'x', input = k63; {}", doubling("const kN = kM + kM;"))),
            "constants expand",
        ),
        (
            "index.ts",
            module(format!(
                "const k0 = {{}}, input = k20; {}",
                doubling("const kN = { anyOf: [kM, kM] };")
            )),
            "parts of a schema",
        ),
    ] {
        let repo = Repo::default();
        repo.skill("skills/good").file(&format!("skills/big/{file}"), contents);
        let listed = limited(&repo, "ulimit -v 2000000 -t 20", "list --json").exits(0).says(limit);
        assert_eq!(
            (listed.each("skills", "id"), listed.each("diagnostics", "code")),
            (vec!["good".into()], vec!["too_large".into()])
        );
    }
}

#[test]
fn a_parse_past_its_deadline_writes_nothing_and_spoils_no_other_file() {
    let repo = Repo::default();
    for name in ["a", "z"] {
        repo.file(
            &format!("skills/{name}/index.ts"),
            format!("export const skill = {{ id: '{name}', description: 'D', run() {{}} }};"),
        );
    }
    repo.file("skills/slow/index.ts", format!("export const skill = {}", "/* ".repeat(1_000_000)));
    let listed = Ran::of(repo.command("list --json").env("RAYON_NUM_THREADS", "1"))
        .exits(3)
        .says("parse-deadline");
    assert_eq!(listed.each("skills", "id"), ["a", "z"]);
}

#[test]
fn resources_past_the_limit_are_cut_aloud() {
    let repo = Repo::default();
    (0..10_001).for_each(|number| _ = repo.file(&format!("skills/a/{number}"), ""));
    let shown = repo.skill("skills/a").run("show a --json").exits(0).says("too_large").json();
    assert_eq!(shown["resources"].as_array().unwrap().len(), 10_000);
    assert!(repo.run("invoke a").says("and more").stdout.lines().count() < 80);
}
