//! `check`, and the commands for getting started.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use skillmap_tests::Repo;

const NEEDS_QUOTES: &str = "---\r\nname: a\r\ndescription: Café: open # kept\r\n---\r\n";

#[test]
fn the_advice_fits_the_slip() {
    let repo = Repo::default();
    repo.file(
        "skills/open/SKILL.md",
        "---\ndescription: A\n\n# Title\n\nRead it.\n\n---\n\nMore\n",
    );
    repo.file(".claude/skills/SKILL.md", "---\nname: review\ndescription: A\n---\n");
    repo.run("check")
        .says("close the frontmatter above it")
        .says("move it to `.claude/skills/review/`");
}

#[test]
fn a_fix_keeps_the_encoding_the_mode_and_a_link_and_settles_at_once() {
    let utf16 = |text: &str| {
        format!("\u{FEFF}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()
    };
    let repo = Repo::default();
    repo.file("store/real.md", utf16(NEEDS_QUOTES))
        .link("skills/a/SKILL.md", "../../store/real.md");
    let real = repo.place("store/real.md");
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    repo.run("check --fix store/real.md").exits(0).says("fixed 1");
    assert!(!repo.run("check --fix").stdout.contains("fixed"));
    assert_eq!(
        fs::read(&real).unwrap(),
        utf16(&NEEDS_QUOTES.replace("Café: open", "\"Café: open\""))
    );
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(repo.place("skills/a/SKILL.md").is_symlink());
}

#[test]
fn a_fix_leaves_a_read_only_file_alone() {
    let repo = Repo::default();
    let file = repo.file("skills/a/SKILL.md", NEEDS_QUOTES).place("skills/a/SKILL.md");
    fs::set_permissions(file, fs::Permissions::from_mode(0o444)).unwrap();
    repo.run("check --fix").exits(0).says("read-only");
    assert_eq!(repo.read("skills/a/SKILL.md"), NEEDS_QUOTES);
}

#[test]
fn a_finding_far_along_a_line_keeps_its_column() {
    let repo = Repo::default();
    let line = format!("{}[a](a.md) [b](b.md)", "é ".repeat(3000));
    repo.file("skills/a/SKILL.md", format!("---\nname: a\ndescription: A\n---\n{line}\n"));
    repo.run("check").says("SKILL.md:5:6005").says("SKILL.md:5:6015").says(" ^^^^\n");
}

#[test]
fn levels_paths_and_staleness_decide_the_verdict() {
    let repo = Repo::default();
    repo.skill("skills/good").file("skills/a/SKILL.md", NEEDS_QUOTES);
    repo.run("check").exits(0).says("3 | description: Café: open").says("^^^^^^^^^^");
    repo.run("check --strict").exits(1);
    repo.run("check --strict skills/good").exits(0);
    repo.run("check skills/typo").exits(2);
    repo.file("skills.toml", "[lint]\nunquoted-value = 'error'").run("check").exits(1);
    repo.file("skills.toml", "[lint]\nunquoted-valeu = 'off'")
        .run("check")
        .exits(2)
        .says("did you mean `unquoted-value`");
    repo.file("skills.toml", "[lint]\nunquoted-value = 'off'").run("check --strict").exits(0);
    repo.run("generate").exits(0);
    repo.skill("skills/new").run("check").exits(1).says("SKILL_E002").says("`new` was added");
}

#[test]
fn faults_across_skills_and_in_schemas_are_found() {
    let repo = Repo::default();
    for name in ["a", "b"] {
        repo.file(
            &format!("skills/{name}/SKILL.md"),
            format!(
                "---\nname: {name}\ndescription: D\naliases: same\nnext_skills: a, {name}b\n---\n"
            ),
        );
    }
    repo.file(
        "skills/c/index.ts",
        "export const skill = { id: 'c', description: 'C', input: { type: 'text' }, run() {} };",
    );
    let mut rules = repo.run("check --format json").each("diagnostics", "rule");
    rules.sort();
    rules.dedup();
    assert_eq!(rules, ["ambiguous-alias", "invalid-schema", "unknown-next-skill"]);
}

#[test]
fn a_file_name_stays_text_in_an_annotation() {
    let repo = Repo::default();
    let ran =
        repo.file("skills/a,b\n::error::50%/SKILL.md", "").run("check --format github").exits(1);
    assert!(
        ran.stdout
            .starts_with("::error file=skills/a%2Cb%0A%3A%3Aerror%3A%3A50%25/SKILL.md,line=1,"),
        "{ran:?}"
    );
    assert_eq!(ran.stdout.lines().count(), 1);
}

#[test]
fn what_init_and_new_write_passes_and_is_never_overwritten() {
    let repo = Repo::default();
    for command in ["new 007", "new greet --typescript", "init"] {
        repo.run(command).exits(0);
        repo.run(command).exits(2).says("exists already");
    }
    repo.run("new Bad_Name").exits(2);
    repo.run("check --strict").exits(0).says("2 skills, 1 note");
    let uncommented = repo
        .read("skills.toml")
        .lines()
        .filter_map(|line| line.strip_prefix("# "))
        .filter(|line| line.starts_with('[') || line.contains(" = "))
        .collect::<Vec<_>>()
        .join("\n");
    // Its sample `routes` names no contract here, which is a warning.
    repo.file("skills.toml", uncommented).run("check").exits(0);
}

#[test]
fn the_descriptive_commands_answer() {
    let repo = Repo::default();
    repo.skill("web/skills/a").run("stats").exits(0).says("web ").says("█");
    repo.run("explain skill_e002").exits(0).says("Wrong").says("Right");
    repo.run("explain no-nmae").exits(2).says("`no-name`");
    repo.run("completions bash").exits(0).says("--project-only");
}
