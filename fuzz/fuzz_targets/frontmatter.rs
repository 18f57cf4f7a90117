//! Any SKILL.md gives a skill or a reason, no fix changes the skill, and no `openai.yaml` costs it.
#![no_main]

use skillmap_abi::Want;
use skillmap_abi::testing::Fixture;
use skillmap_scanners::SkillMd;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scan = |want, bytes: &[u8]| {
        Fixture::new().want(want).file("skills/a/SKILL.md", bytes).scan::<SkillMd>()
    };
    let with_side_file = Fixture::new()
        .file("skills/a/SKILL.md", "---\ndescription: A\n---\n")
        .file("skills/a/agents/openai.yaml", bytes);
    assert_eq!(with_side_file.scan::<SkillMd>().ids(), ["a"]);

    let found = scan(Want::Index, bytes);
    assert!(!found.skills.is_empty() || !found.diagnostics.is_empty());
    assert_eq!(scan(Want::Content, bytes).ids(), found.ids());
    let linted = scan(Want::Lint, bytes);
    // `--fix` makes a file's fixes together, and the harness shows each alone.
    if let [fixed] =
        linted.diagnostics.iter().filter_map(|one| one.fixed.as_ref()).collect::<Vec<_>>()[..]
    {
        assert_eq!(scan(Want::Index, fixed.as_bytes()).skills, found.skills);
    }
});
