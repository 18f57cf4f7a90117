//! Seeded monorepos. Sizes follow real SKILL.md files: some 400 bytes of frontmatter, a median of 3 KB
//! in all, 25 KB at the 99th percentile, and a tail to 300 KB.

use std::fs;
use std::path::Path;

use fastrand::Rng;
use rayon::prelude::*;

#[derive(Clone, Copy)]
pub(crate) struct Shape {
    pub(crate) name: &'static str,
    pub(crate) packages: usize,
    /// Files that are no skill's own.
    pub(crate) files: usize,
    pub(crate) skills: usize,
    pub(crate) twist: Twist,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Twist {
    None,
    IgnoreFiles,
    OneFolder,
    Deep,
    Links,
    Collisions,
    Diagnostics,
    Modules,
    Contracts,
    /// Each body has about 8 KB.
    LongBodies,
}

pub(crate) const fn shape(
    name: &'static str,
    packages: usize,
    files: usize,
    skills: usize,
    twist: Twist,
) -> Shape {
    Shape { name, packages, files, skills, twist }
}

pub(crate) const SMALL: Shape = shape("20 skills, 400 files", 4, 400, 20, Twist::None);
pub(crate) const MANY_SKILLS: Shape =
    shape("3,000 skills, 15,000 files", 100, 12_000, 3000, Twist::None);
pub(crate) const LARGE: Shape =
    shape("5,000 skills, 100,000 files", 500, 95_000, 5000, Twist::None);

pub(crate) const SHAPES: [Shape; 11] = [
    SMALL,
    shape("400 skills, 2,500 files", 10, 2100, 400, Twist::None),
    shape("20 skills, 20,000 files", 50, 20_000, 20, Twist::None),
    MANY_SKILLS,
    LARGE,
    shape("2,000 packages with ignore files", 2000, 16_000, 200, Twist::IgnoreFiles),
    shape("one huge folder", 1, 30_000, 2000, Twist::OneFolder),
    shape("deep trees", 20, 8000, 400, Twist::Deep),
    shape("2,000 symlinks", 50, 4000, 2000, Twist::Links),
    shape("2,000 collisions", 50, 4000, 2000, Twist::Collisions),
    shape("2,000 faulty skills", 50, 4000, 2000, Twist::Diagnostics),
];

/// Folders of little else but skills, as an agent's loader gets them.
pub(crate) const COLLECTIONS: [Shape; 3] = [
    shape("20 skills", 1, 0, 20, Twist::None),
    shape("400 skills", 1, 0, 400, Twist::None),
    shape("3,000 skills", 10, 0, 3000, Twist::None),
];

/// Made-up words, of which a few are common and most are rare.
pub(crate) fn words(random: &mut Rng, count: usize) -> String {
    const SYLLABLES: [&str; 20] = [
        "ba", "con", "de", "fi", "gra", "hu", "in", "jo", "ka", "lem", "mi", "nor", "o", "pre",
        "qui", "ra", "sto", "ti", "ver", "wen",
    ];
    let word = |_| {
        let rank = 8000_f64.powf(random.f64()) as usize;
        [rank % 20, rank / 20 % 20, rank / 400 % 20].map(|syllable| SYLLABLES[syllable]).concat()
    };
    (0..count).map(word).collect::<Vec<_>>().join(" ")
}

pub(crate) fn write(file: &Path, contents: &str) {
    fs::create_dir_all(file.parent().unwrap()).and_then(|()| fs::write(file, contents)).unwrap();
}

impl Shape {
    pub(crate) fn write(&self, root: &Path, seed: u64) {
        write(
            &root.join(".gitignore"),
            "node_modules/\ndist/\ncoverage/\n*.log\n.env*\n*.tsbuildinfo\n/tmp\n",
        );
        write(&root.join("skills.toml"), "");
        write(
            &root.join("lib/shared.ts"),
            "import { z } from 'zod';\nexport const Id = z.string().uuid();\n\
             export const Problem = z.object({ error: z.string(), code: z.number().int() });\n\
             export const Page = z.object({ page: z.coerce.number().int().min(1).default(1) });\n",
        );
        (0..self.packages).into_par_iter().for_each(|package| {
            let mut random = Rng::with_seed(seed << 32 | package as u64);
            let folder = root.join(format!("packages/p{package}"));
            self.write_package(&folder, package, &mut random);
            (package..self.skills)
                .step_by(self.packages)
                .for_each(|skill| self.write_skill(&folder, skill, &mut random));
        });
    }

    fn write_package(&self, folder: &Path, package: usize, random: &mut Rng) {
        write(
            &folder.join("package.json"),
            &format!(r#"{{"name": "p{package}", "dependencies": {{"zod": "^3"}}}}"#),
        );
        for built in ["dist/index.js", "dist/index.d.ts", "coverage/lcov.info"] {
            write(&folder.join(built), "");
        }
        if self.twist == Twist::IgnoreFiles {
            let rules: String = words(random, 6)
                .split(' ')
                .map(|word| format!("/{word}-out/\n*.{word}\n"))
                .collect();
            write(&folder.join(".gitignore"), &rules);
        }
        let mut current = folder.join("src");
        for file in 0..self.files / self.packages {
            if self.twist != Twist::OneFolder && random.u8(..6) == 0 {
                let deepest = if self.twist == Twist::Deep { 40 } else { random.usize(1..4) };
                while current.strip_prefix(folder).unwrap().iter().count() > deepest {
                    current.pop();
                }
                current.push(format!("{}{file}", words(random, 1)));
            }
            write(
                &current.join(format!(
                    "{}{file}.{}",
                    words(random, 1),
                    ["ts", "ts", "tsx", "json", "md"][random.usize(..5)]
                )),
                "",
            );
        }
    }

    fn write_skill(&self, package: &Path, number: usize, random: &mut Rng) {
        let (name, length) = (format!("s{number}"), random.usize(20..70));
        let description = words(random, length);
        let fields = |random: &mut Rng| {
            let kinds = [
                "z.string().min(1)",
                "z.number().int().optional()",
                "z.array(Id)",
                "z.enum(['on', 'off'])",
                "z.boolean().nullable()",
            ];
            (0..random.usize(3..9))
                .map(|key| format!("      f{key}: {},\n", kinds[random.usize(..5)]))
                .collect::<String>()
        };
        match self.twist {
            Twist::Modules => {
                let source = format!(
                    "export const skill = {{\n  id: '{name}',\n  description: '{description}',\n  \
                     input: {{ type: 'object', properties: {{ text: {{ type: 'string' }} }} }},\n  \
                     async run(input: {{ text?: string }}) {{\n    return {{ length: input.text?.length ?? 0 }};\n  }},\n}};\n"
                );
                return write(&package.join(format!("skills/{name}/index.ts")), &source);
            }
            Twist::Contracts => {
                let source = format!(
                    "import {{ z }} from 'zod';\nimport {{ Mandu }} from '@mandujs/core';\nimport {{ Id, Page, Problem }} from '../../../../lib/shared';\n\n\
                     export default Mandu.contract({{\n  description: '{}',\n  request: {{\n    POST: {{ query: Page, body: z.object({{\n{}    }}) }},\n  }},\n  \
                     response: {{\n    200: z.object({{\n      id: Id,\n{}    }}),\n    400: Problem,\n  }},\n}});\n",
                    words(random, 8),
                    fields(random),
                    fields(random),
                );
                write(&package.join(format!("app/api/{name}/route.ts")), "");
                return write(
                    &package.join(format!("spec/contracts/api-{name}.contract.ts")),
                    &source,
                );
            }
            _ => {}
        }
        let fault = if self.twist == Twist::Diagnostics { "Use when: " } else { "" };
        // A section has 400 bytes, and sizes are log-normal.
        let normal = (0..12).map(|_| random.f64()).sum::<f64>() - 6.0;
        let sections = match self.twist {
            Twist::LongBodies => random.usize(15..26),
            _ if number % 1000 == 333 => random.usize(250..750),
            _ => (7.0 * (0.95 * normal).exp()).ceil() as usize,
        };
        let body: String = (0..sections)
            .map(|_| format!("## {}\n\n{}\n\n", words(random, 3), words(random, 45)))
            .collect();
        let text = format!(
            "---\nname: {name}\ndescription: {fault}{description}\nlicense: MIT\n---\n\n{body}"
        );
        write(&package.join(format!("skills/{name}/SKILL.md")), &text);
        if self.twist == Twist::Collisions {
            write(
                &package.join(format!(".agents/skills/{name}/SKILL.md")),
                &(text + "Another version.\n"),
            );
        }
        #[cfg(unix)]
        if self.twist == Twist::Links {
            fs::create_dir_all(package.join(".agents/skills")).unwrap();
            std::os::unix::fs::symlink(
                format!("../../skills/{name}"),
                package.join(".agents/skills").join(name),
            )
            .unwrap();
        }
    }
}
