//! `skillmap report` can be shared, and replaces only itself. `tests/browser` tests the page.

use serde_json::{Value, json};
use skillmap_tests::Repo;

const MARKUP: &str = "---\nname: odd\ndescription: '</script><!-- a|b *c* [d](e) /* script */'\n\
    argument-hint: <file>\n---\nRead [this](gone.md).\n";

fn data(page: &str) -> Value {
    let (_, rest) = page.split_once(r#"type="application/json">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

#[test]
fn a_skill_has_its_text_inputs_findings_and_the_cost_that_stats_gives() {
    let repo = Repo::default();
    repo.file("skills/odd/SKILL.md", MARKUP).file("skills/empty/SKILL.md", "");
    let report = data(&repo.run("report").exits(0).stdout);
    let skill = &report["skills"][0];
    assert_eq!(skill["description"], "</script><!-- a|b *c* [d](e) /* script */");
    assert_eq!(skill["inputs"][0]["description"], "<file>");
    assert!(skill["findings"].to_string().contains("missing-resource"));
    assert!(report["findings"].to_string().contains("skills/empty/SKILL.md"));
    repo.run("stats")
        .says(&format!("{} tokens in the catalog, and {}", skill["catalog"], skill["body"]));
}

#[test]
fn markup_stays_text_in_markdown() {
    let repo = Repo::default();
    repo.file("skills/odd/SKILL.md", MARKUP);
    let row = r"| odd | instructions | \</script\>\<!-- a\|b \*c\* \[d\](e) /\* script \*/ |";
    repo.run("report --format markdown").exits(0).says(row);
}

#[test]
fn the_report_depends_on_no_clone_home_or_working_folder() {
    let (plain, personal) = (Repo::default(), Repo::named("other"));
    for repo in [&plain, &personal] {
        repo.skill(".claude/skills/top").skill("web/.claude/skills/deep");
        repo.skill("~/outside").link("skills/out", repo.home.join("outside"));
    }
    personal.skill("~/.claude/skills/mine").skill("~/.claude/skills/top");
    personal.link("~/.claude/skills/deep", personal.root.join("web/.claude/skills/deep"));
    let page = plain.run("report").exits(0).stdout;
    assert_eq!(data(&personal.sh("cd web && skillmap report")), data(&page));
    assert!(!page.contains(plain.root.parent().unwrap().to_str().unwrap()));
    let skills = &data(&page)["skills"];
    assert_ne!(skills[0]["clients"], json!([]));
    assert_eq!(skills[1]["clients"], json!([]));
}

#[test]
fn only_a_report_is_replaced() {
    let repo = Repo::default();
    repo.skill("skills/a").run("report -o out/skills.md").exits(0);
    repo.skill("skills/b").run("report -o out/skills.md").exits(0);
    let table = repo.read("out/skills.md");
    assert!(table.contains("| b | instructions |"));
    for text in ["# Mine\n".to_owned(), format!("{table}Mine\n"), format!("Mine\n{table}")] {
        repo.file("README.md", &text).run("report -o README.md").exits(2).says("not a report");
        assert_eq!(repo.read("README.md"), text);
    }
    repo.link("link.md", "out/skills.md").run("report -o link.md").exits(2);
    repo.run("report -o out").exits(2);
}
