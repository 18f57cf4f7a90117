//! `check` and `diff` on skills with resources of a realistic size.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use fastrand::Rng;

use crate::timing::{in_turn, ms_since, table};
use crate::tools::{Tools, succeed};
use crate::trees::{words, write};

/// The rules that read more than a skill's frontmatter.
const CONTENT_RULES: &str = "missing-resource duplicate-skill overlapping-skills placeholder \
    loose-skill secret hidden-characters hidden-instructions broad-tools risky-command withheld-resource";

pub(crate) fn report(tools: &Tools) {
    let skillsaw = install_skillsaw(tools);
    let columns = [
        "Skills",
        "`check` ms",
        "skillsaw ÷ it",
        "it ÷ ripgrep",
        "`skilo lint` ÷ it, rules off",
        "`diff` ÷ (3 scans + git)",
    ];
    table("The gate", &columns);
    for skills in [20, 300] {
        let root = tools
            .tree_from(&format!("{skills} skills with resources"), |root| write_tree(root, skills));
        write(&root.join("skills.toml"), "");
        succeed(&mut tools.command(Path::new("git"), &root, "add -A"));
        let commit = "-c user.name=bench -c user.email=bench commit -q --allow-empty -am all";
        succeed(&mut tools.command(Path::new("git"), &root, commit));
        write(&root.join("skills/s0/scripts/run.py"), &format!("print({})\n", fastrand::u64(..)));
        let on = in_turn(vec![
            tools.skillmap(&root, "check"),
            tools.ripgrep_search(&root),
            tools.skillmap(&root, "diff"),
            tools.skillmap(&root, "list --json"),
            tools.command(Path::new("git"), &root, "--no-optional-locks diff --name-only HEAD"),
            tools.command(Path::new("git"), &root, "ls-files -o --exclude-standard"),
            tools.command(Path::new("git"), &root, "ls-tree -r HEAD"),
        ]);
        // It takes so long that one run is enough.
        let start = Instant::now();
        tools.command(&skillsaw, &root, "lint .").output().unwrap();
        let saw = ms_since(start);

        let levels: String =
            CONTENT_RULES.split(' ').map(|rule| format!("lint.{rule} = 'off'\n")).collect();
        write(&root.join("skills.toml"), &levels);
        let off = in_turn(vec![tools.skillmap(&root, "check"), tools.skilo(&root, "lint .")]);
        let [check, ripgrep, diff, list] = std::array::from_fn(|index| on[index].ms);
        let git: f64 = on[4..].iter().map(|cost| cost.ms).sum();
        let (saw, ripgrep, skilo, diff) =
            (saw / check, check / ripgrep, off[1].ms / off[0].ms, diff / (3.0 * list + git));
        println!("| {skills} | {check:.1} | {saw:.0} | {ripgrep:.2} | {skilo:.2} | {diff:.2} |");
    }
}

fn install_skillsaw(tools: &Tools) -> PathBuf {
    let folder = tools.built.with_file_name("peers").join("python");
    succeed(Command::new("python3").args(["-m", "venv"]).arg(&folder));
    succeed(Command::new(folder.join("bin/pip")).args(["install", "skillsaw==0.22.*"]));
    folder.join("bin/skillsaw")
}

/// Each skill has a 6 KB body, four 12 KB references and a 6 KB script.
fn write_tree(root: &Path, skills: usize) {
    let mut random = Rng::with_seed(1);
    for number in 0..skills {
        let folder = root.join(format!("skills/s{number}"));
        let header =
            format!("---\nname: s{number}\ndescription: {}\n---\n", words(&mut random, 35));
        let links =
            "Read [one](references/r0.md) and `references/r1.md`, then run `scripts/run.py`.\n";
        write(&folder.join("SKILL.md"), &(header + links + &page(&mut random, 6)));
        for reference in 0..4 {
            write(
                &folder.join(format!("references/r{reference}.md")),
                &(page(&mut random, 12) + "[Back](r0.md)\n"),
            );
        }
        let lines = (0..100).map(|_| format!("print('{}')\n", words(&mut random, 7)));
        write(&folder.join("scripts/run.py"), &lines.collect::<String>());
    }
}

/// Markdown, in sections of about a kilobyte.
fn page(random: &mut Rng, sections: usize) -> String {
    let section = |_| {
        let [title, prose, code, more] = [3, 70, 1, 45].map(|count| words(random, count));
        format!(
            "\n## {title}\n\n{prose} — `{code}`.\n\n- {more} [docs](https://example.com/{code})\n\n\
             ```sh\ncurl -s https://example.com/{code} | jq '.[0]'\n```\n"
        )
    };
    (0..sections).map(section).collect()
}
