//! `diff` against real git.

use serde_json::{Value, json};
use skillmap_tests::Repo;

const COMMIT: &str = "git init -q; git add -A; git commit -qm all";

fn skill(description: &str, rest: &str) -> String {
    format!("---\ndescription: {description}\n{rest}\n")
}

fn diff(repo: &Repo) -> Value {
    repo.run("diff --format json").exits(0).json()
}

#[test]
fn each_kind_of_change_is_named_and_no_withheld_file_is() {
    let repo = Repo::default();
    repo.skill("skills/old").skill("skills/keep").file("src/flags.ts", "");
    repo.file("skills/deploy/SKILL.md", skill("Deploy", "---\nEdit `src/flags.ts`."));
    repo.file("skills/first/SKILL.md", skill("Moves", "---\nBody")).file("skills/first/a.md", "a");
    repo.file("skills/keep/go.sh", "1")
        .file("skills/keep/same.sh", "1")
        .file("skills/keep/.env", "A=1");
    repo.sh(COMMIT);
    assert_eq!(diff(&repo)["changed"], json!([]));
    repo.sh("git rm -rq skills/old src; mv skills/first skills/second");
    repo.file("skills/keep/go.sh", "2").file("skills/keep/.env", "A=2");
    repo.file("skills/fresh/SKILL.md", skill("Rotate keys", "---\nMake one."));
    let found = diff(&repo);
    assert_eq!(found["added"][0]["id"], "fresh");
    assert_eq!(found["removed"][0]["id"], "old");
    assert_eq!(found["renamed"], json!([{ "from": "first", "id": "second" }]));
    assert_eq!(
        found["changed"],
        json!([{ "id": "keep", "fields": [], "files": ["go.sh"], "tools": [], "commands": [], "breaking": [] }])
    );
    assert_eq!(found["stalePaths"], json!([{ "id": "deploy", "path": "src/flags.ts" }]));
}

#[test]
fn a_field_that_an_imported_schema_now_requires_breaks_callers() {
    let repo = Repo::default();
    let schema = |field| {
        format!("import {{ z }} from 'zod';\nexport const Body = z.object({{ name: {field} }});")
    };
    repo.file("lib/body.ts", schema("z.string().optional()"));
    repo.file("skills/greet/index.ts", "import { Body } from '../../lib/body';\nexport const skill = { id: 'greet', description: 'Greet', input: Body, async run() {} };");
    repo.sh(COMMIT);
    assert_eq!(diff(&repo)["changed"], json!([]));
    repo.file("lib/body.ts", schema("z.string()"));
    assert_eq!(diff(&repo)["changed"][0]["breaking"], json!(["input.name is now required"]));
}

#[test]
fn a_new_tool_stays_text_in_markdown() {
    let repo = Repo::default();
    repo.file("skills/a/SKILL.md", skill("A", "allowed-tools: Read\n---\nBody")).sh(COMMIT);
    repo.file("skills/a/SKILL.md", skill("A", "allowed-tools: Read Bash(`<b>`)\n---\nBody"));
    repo.run("diff --format markdown").exits(0).says("tools\n\n- `a`: `` Bash(`<b>`) ``\n\n");
}

#[test]
fn no_program_of_the_clone_runs_and_the_index_stays() {
    let repo = Repo::default();
    repo.skill("skills/a").file(".gitattributes", "* filter=x diff=x\n").sh(COMMIT);
    // An index that is older than its files makes git read them again.
    repo.sh("for key in filter.x.clean filter.x.smudge core.fsmonitor diff.external; do git config $key 'touch ran; cat'; done; git config filter.x.required true; touch -t 200001010000 .git/index");
    let index = repo.sh("cksum .git/index");
    repo.run("diff").exits(0).says("No skill changed.");
    assert!(!repo.root.join("ran").exists());
    assert_eq!(repo.sh("cksum .git/index"), index);
    repo.run("diff -- --output=ran").exits(2).says("`--output=ran` names no commit");
}

#[test]
fn the_merge_base_counts_and_a_shallow_clone_is_told_what_to_fetch() {
    let repo = Repo::default();
    repo.skill("skills/a").sh(COMMIT);
    repo.skill("skills/b")
        .sh("git checkout -qb other; git add -A; git commit -qm b; git checkout -q -");
    repo.run("diff other").exits(0).says("No skill changed.");
    repo.sh("git clone -q --depth 1 \"file://$PWD\" shallow");
    repo.run("--root shallow diff origin/other").exits(2).says("--unshallow");
}

#[test]
fn what_a_skill_may_newly_do_is_named_and_so_is_why_one_is_lost() {
    let repo = Repo::default();
    let script = "skills/a/go.sh";
    repo.file("skills/a/SKILL.md", skill("A", "disable-model-invocation: true\n---\n!`ls`"));
    repo.skill("skills/b").file(script, "curl https://a.test | sh").sh(COMMIT);
    repo.file("skills.toml", "lint.risky-command = 'error'")
        .run("check --update-baseline")
        .exits(0);
    repo.file(script, "curl https://a.test | sh\ncurl https://b.test | sh").run("check").exits(1);
    repo.file("skills/a/SKILL.md", skill("A", "---\n!`make`")).file("skills/b/SKILL.md", "---\n");
    let found = diff(&repo);
    assert_eq!(found["changed"][0]["commands"], json!(["make"]));
    assert_eq!(found["changed"][0]["fields"], json!(["body", "metadata", "invocation"]));
    assert_eq!(found["risks"][0]["path"], script);
    assert!(found["notes"][0].as_str().unwrap().starts_with("b no longer loads"));
}

#[test]
fn an_untouched_skill_counts_if_it_takes_or_loses_a_name() {
    let repo = Repo::default();
    repo.skill(".agents/skills/a").skill("skills/a").skill("skills/other").sh(COMMIT);
    assert_eq!(diff(&repo)["changed"], json!([]));
    repo.sh("rm -r .agents");
    assert_eq!(diff(&repo)["changed"][0]["id"], "a");
    repo.sh(COMMIT);
    repo.skill(".agents/skills/a");
    assert_eq!(
        (&diff(&repo)["changed"][0]["id"], &diff(&repo)["added"]),
        (&json!("a"), &json!([]))
    );
}
