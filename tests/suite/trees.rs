//! Seeded trees, drawn from few names so that skills clash, nest and are ignored often.

use fastrand::Rng;

const SCOPES: [&str; 4] = ["", "web/", "web/ui/", "api/"];
const LOCATIONS: [&str; 5] =
    ["skills", ".agents/skills", ".claude/skills", ".ziva/skills", "guides"];
const NAMES: [&str; 5] = ["a", "b", "build", "a/sub", "c"];

/// A path and contents for it. Any set of them generates without `SKILL_E001`.
pub(crate) fn file(random: &mut Rng) -> (String, String) {
    let number = random.u8(..3);
    let mut pick = |choices: &[&'static str]| choices[random.usize(..choices.len())];
    let (scope, location, name) = (pick(&SCOPES), pick(&LOCATIONS), pick(&NAMES));
    let (path, contents) = match pick(&[
        "md", "md", "md", "md", "broken", "ignore", "module", "contract", "shared", "route",
    ]) {
        "md" => (
            format!("{location}/{name}/SKILL.md"),
            format!("---\ndescription: |\n  Version\n  {number}\n---\nBody\n"),
        ),
        "broken" => (format!("{location}/{name}/SKILL.md"), "No frontmatter\n".into()),
        "ignore" => (
            pick(&[".gitignore", ".ignore"]).into(),
            pick(&["build/\n", "b\n", "ui\n!c\n", "limit.ts\n", "\n"]).into(),
        ),
        "module" => (
            "skills/b/index.ts".into(),
            format!(
                "export const skill = {{ id: 'b', description: `One\n{number}`, run() {{}} }};\n"
            ),
        ),
        "contract" => (
            "spec/contracts/notes.contract.ts".into(),
            "import { z } from 'zod';\nimport { limit } from '../../lib/limit';\n\
             export default { request: { POST: { body: z.string().max(limit) } }, response: {} };\n"
                .into(),
        ),
        "shared" => ("lib/limit.ts".into(), format!("export const limit = {number};\n")),
        _ => ("app/notes/route.ts".into(), String::new()),
    };
    (format!("{scope}{path}"), contents)
}

pub(crate) fn tree(seed: u64) -> Vec<(String, String)> {
    let mut random = Rng::with_seed(seed);
    let files: std::collections::BTreeMap<_, _> = (0..60).map(|_| file(&mut random)).collect();
    files.into_iter().collect()
}
