//! The measurements of whole processes.

use std::fs;
use std::path::{Path, PathBuf};

use crate::timing::{in_turn, in_turn_after, table};
use crate::tools::Tools;
use crate::trees::{self, Twist, shape};

const COMMANDS: [&str; 18] = [
    "list --json",
    "generate",
    "generate --check",
    "list",
    "check",
    "catalog",
    "search debaba fibaba",
    "why packages/p1/skills/s1",
    "show s1",
    "show packages/p1:s1",
    "invoke packages/p1:s1",
    "list --scope packages/p1",
    "catalog --for debaba",
    "stats --json",
    "clients",
    "deps",
    "scanners",
    "report --format markdown",
];

fn remove_output(root: &Path) {
    let _ = fs::remove_dir_all(root.join(".mandu"));
}

pub(crate) fn peers(tools: &Tools, trees: impl Iterator<Item = (String, PathBuf)>) {
    let columns = [
        "Tree",
        "`generate --stdout` ms",
        "skilo ÷ it",
        "skilo ÷ `list --json`",
        "ripgrep ÷ it",
        "it ÷ floor",
        "`skilo lint` ÷ `check`",
    ];
    table("Against the peers", &columns);
    for (name, root) in trees {
        let costs = in_turn(vec![
            tools.skillmap(&root, "generate --stdout"),
            tools.skilo(&root, "read-properties ."),
            tools.skillmap(&root, "list --json"),
            tools.ripgrep(&root),
            tools.acting_as(&root, "floor"),
            tools.skilo(&root, "lint ."),
            tools.skillmap(&root, "check"),
        ]);
        let [own, skilo, list, ripgrep, floor, lint, check] =
            std::array::from_fn(|index| costs[index].ms);
        println!(
            "| {name} | {own:.1} | {:.2} | {:.2} | {:.2} | {:.2} | {:.2} |",
            skilo / own,
            skilo / list,
            ripgrep / own,
            own / floor,
            lint / check
        );
    }
}

pub(crate) fn against(tools: &Tools, other: &Path, trees: impl Iterator<Item = (String, PathBuf)>) {
    const TIMED: [&str; 3] = ["generate --stdout", "list --json", "check"];
    table("This build ÷ the other", &["Tree", TIMED[0], TIMED[1], TIMED[2], "output differs for"]);
    for (name, root) in trees {
        let both =
            |command: &str| [tools.skillmap(&root, command), tools.command(other, &root, command)];
        let ratios = TIMED.map(|command| {
            let costs = in_turn(both(command).into());
            format!("{:.2}", costs[0].ms / costs[1].ms)
        });
        let differs = |command: &&str| {
            let [own, other] = both(command).map(|mut command| command.output().unwrap());
            own != other
        };
        let differing: Vec<_> = TIMED.into_iter().filter(differs).collect();
        println!("| {name} | {} | {} |", ratios.join(" | "), differing.join(", "));
    }
}

pub(crate) fn commands(tools: &Tools) {
    let columns = [trees::SMALL, trees::MANY_SKILLS].map(|shape| {
        let root = tools.tree(&shape);
        let others = [tools.acting_as(&root, "api"), tools.skilo(&root, "read-properties .")];
        let mut costs = in_turn(
            COMMANDS.iter().map(|command| tools.skillmap(&root, command)).chain(others).collect(),
        );
        costs.extend(in_turn_after(vec![tools.skillmap(&root, "generate")], || {
            remove_output(&root)
        }));
        remove_output(&root);
        costs
    });
    table("Each command", &["Command", "20 skills, ms", "3,000 skills, ms", "÷ `list --json`"]);
    let others = [
        "`load_skills` and a catalog, in Rust",
        "`skilo read-properties`",
        "`generate`, first run",
    ]
    .map(str::to_owned);
    for (row, name) in
        COMMANDS.iter().map(|command| format!("`{command}`")).chain(others).enumerate()
    {
        println!(
            "| {name} | {:.1} | {:.1} | {:.2} |",
            columns[0][row].ms,
            columns[1][row].ms,
            columns[1][row].ms / columns[1][0].ms
        );
    }
}

pub(crate) fn typescript(tools: &Tools) {
    table(
        "TypeScript",
        &[
            "Tree",
            "`generate --stdout` ms",
            "÷ bare parse",
            "`generate`, no change, ms",
            "`run` ms",
        ],
    );
    for shape in [
        shape("1,000 contracts", 20, 0, 1000, Twist::Contracts),
        shape("1,000 modules", 20, 0, 1000, Twist::Modules),
    ] {
        let root = tools.tree(&shape);
        let mut commands = ["generate --stdout", "generate"]
            .map(|command| tools.skillmap(&root, command))
            .into_iter()
            .collect::<Vec<_>>();
        commands.push(tools.acting_as(&root, "parse"));
        commands.extend(
            (shape.twist == Twist::Modules && which::which("bun").is_ok())
                .then(|| tools.skillmap(&root, "run packages/p1:s1")),
        );
        let costs = in_turn(commands);
        let run = costs.get(3).map_or("–".into(), |cost| format!("{:.1}", cost.ms));
        println!(
            "| {} | {:.1} | {:.2} | {:.1} | {run} |",
            shape.name,
            costs[0].ms,
            costs[0].ms / costs[2].ms,
            costs[1].ms
        );
        remove_output(&root);
    }
}

pub(crate) fn plugin(tools: &Tools) {
    let library = tools.built.join(format!(
        "{}skill_md_plugin{}",
        std::env::consts::DLL_PREFIX,
        std::env::consts::DLL_SUFFIX
    ));
    let megabytes = library.metadata().unwrap().len() as f64 / 1e6;
    table(
        "`skill-md` as a trusted plugin",
        &["Tree", "bundled, ms", "plugin ÷ bundled", "extra ms a megabyte"],
    );
    for (bundled, name) in
        [(trees::SMALL, "small, with a plugin"), (trees::MANY_SKILLS, "many, with a plugin")]
    {
        let roots = [tools.tree(&bundled), tools.tree(&trees::Shape { name, ..bundled })];
        fs::write(
            roots[1].join("skills.toml"),
            format!("[scanners.skill-md]\nlibrary = {library:?}\n"),
        )
        .unwrap();
        assert!(tools.skillmap(&roots[1], "trust --yes").output().unwrap().status.success());
        let costs =
            in_turn(roots.iter().map(|root| tools.skillmap(root, "generate --stdout")).collect());
        let (own, loaded) = (costs[0].ms, costs[1].ms);
        println!(
            "| {} | {own:.1} | {:.2} | {:.2} |",
            bundled.name,
            loaded / own,
            (loaded - own) / megabytes
        );
    }
}

pub(crate) fn scale(tools: &Tools) {
    let roots =
        [trees::LARGE, shape("50,000 skills, 1,000,000 files", 5000, 950_000, 50_000, Twist::None)]
            .map(|shape| tools.tree(&shape));
    table(
        "Ten times the input",
        &["Command", "100,000 files, ms", "1,000,000 files ÷ that", "peak MB", "one thread ÷ two"],
    );
    for command in COMMANDS.into_iter().chain(["floor"]) {
        let on = |root, threads| {
            let mut command = if command == "floor" {
                tools.acting_as(root, command)
            } else {
                tools.skillmap(root, command)
            };
            command.env("RAYON_NUM_THREADS", threads);
            command
        };
        // Apart, since the larger tree would push the smaller out of the processor's cache.
        let (small, large) = (
            in_turn(vec![on(&roots[0], "2"), on(&roots[0], "1")]),
            in_turn(vec![on(&roots[1], "2")])[0],
        );
        println!(
            "| `{command}` | {:.1} | {:.1} | {:.0} | {:.2} |",
            small[0].ms,
            large.ms / small[0].ms,
            large.mb,
            small[1].ms / small[0].ms
        );
    }
    roots.iter().for_each(|root| remove_output(root));
}
