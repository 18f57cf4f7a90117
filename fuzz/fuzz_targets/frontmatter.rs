//! Any SKILL.md gives a skill or a reason, and no fix changes the skill.
#![no_main]

use skillmap_abi::Want;
use skillmap_abi::testing::Fixture;
use skillmap_scanners::SkillMd;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let scan = |want, bytes: &[u8]| {
        Fixture::new().want(want).file("skills/a/SKILL.md", bytes).scan::<SkillMd>()
    };
    let found = scan(Want::Index, bytes);
    assert!(!found.skills.is_empty() || !found.diagnostics.is_empty());
    assert_eq!(scan(Want::Content, bytes).ids(), found.ids());
    let linted = scan(Want::Lint, bytes);
    // `--fix` makes a file's mends together, and the harness shows each alone.
    if let [fixed] =
        linted.diagnostics.iter().filter_map(|one| one.fixed.as_ref()).collect::<Vec<_>>()[..]
    {
        assert_eq!(scan(Want::Index, fixed.as_bytes()).skills, found.skills);
    }
});
