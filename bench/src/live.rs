//! The two commands that keep running. Memory and processor time come from Linux's `/proc`.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::timing::{in_turn, ms_since, percentile, table};
use crate::tools::Tools;
use crate::trees::{self, Twist, shape};

fn start(mut command: Command) -> (Child, impl Iterator<Item = String>) {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let lines =
        BufReader::with_capacity(1 << 20, child.stdout.take().unwrap()).lines().map(Result::unwrap);
    (child, lines)
}

/// What every MCP request carries since 2026-07-28.
pub(crate) fn request_meta() -> Value {
    json!({ "io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {} })
}

/// Processor ticks so far, and resident megabytes.
fn usage(child: &Child) -> (u64, f64) {
    let stat = fs::read_to_string(format!("/proc/{}/stat", child.id())).unwrap();
    let field = |number: usize| stat.split(' ').nth(number - 1).unwrap().parse::<u64>().unwrap();
    (field(14) + field(15), field(24) as f64 * 4096.0 / 1e6)
}

pub(crate) fn watch(tools: &Tools) {
    let root = tools.tree(&trees::LARGE);
    let (mut child, mut lines) = start(tools.skillmap(&root, "watch"));
    lines.next();
    let file = root.join("packages/p1/skills/s1/SKILL.md");
    let original = fs::read_to_string(&file).unwrap();
    let save = |number: usize| {
        sleep(Duration::from_millis(100));
        let saved = Instant::now();
        // Only an edit of the frontmatter changes the manifest.
        let license = format!("license: MIT{}", "+".repeat(number));
        fs::write(&file, original.replace("license: MIT", &license)).unwrap();
        // The line is printed once the manifest is in place.
        lines.next().map(|_| ms_since(saved)).unwrap()
    };
    let mut times: Vec<_> = (0..40).rev().map(save).collect();
    sleep(Duration::from_millis(500));
    let (before, _) = usage(&child);
    sleep(Duration::from_secs(3));
    let (after, megabytes) = usage(&child);
    child.kill().and_then(|()| child.wait()).unwrap();
    fs::remove_dir_all(root.join(".mandu")).unwrap();
    table(
        "`watch`",
        &["Tree", "save to manifest, median ms", "slowest of 40, ms", "idle ticks in 3 s", "MB"],
    );
    println!(
        "| {} | {:.0} | {:.0} | {} | {megabytes:.0} |",
        trees::LARGE.name,
        percentile(&mut times, 0.5),
        percentile(&mut times, 1.0),
        after - before
    );
}

/// A server, and a function that gives the milliseconds that a request takes.
fn serve(command: Command) -> (Child, impl FnMut(&str, Value) -> f64) {
    let (mut child, mut lines) = start(command);
    let mut input = child.stdin.take().unwrap();
    let ask = move |method: &str, mut params: Value| {
        params["_meta"] = request_meta();
        let line = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params })
            .to_string()
            + "\n";
        let asked = Instant::now();
        input.write_all(line.as_bytes()).unwrap();
        let (reply, time) = (lines.next().unwrap(), ms_since(asked));
        assert!(reply.contains("\"result\"") && !reply.contains("\"isError\":true"), "{reply}");
        time
    };
    (child, ask)
}

pub(crate) fn calls(tools: &Tools) {
    let columns = [
        "Runner",
        "cold `run`, ms",
        "warm call, ms",
        "cold ÷ warm",
        "MB after 1,000, 10,000 and 20,000 calls",
    ];
    table("Calls", &columns);
    let root = tools.tree(&shape("20 modules", 4, 400, 20, Twist::Modules));
    for runner in ["bun", "node"].into_iter().filter(|runner| which::which(runner).is_ok()) {
        trees::write(&root.join("skills.toml"), &format!("run.command = ['{runner}']\n"));
        let cold = in_turn(vec![tools.skillmap(&root, "run packages/p1:s1")])[0].ms;
        let (mut child, mut ask) = serve(tools.skillmap(&root, "serve --tool s1"));
        let (mut times, mut sizes) = (Vec::new(), Vec::new());
        for number in 1..=20_000 {
            let arguments = json!({ "text": number.to_string() });
            times.push(ask(
                "tools/call",
                json!({ "name": "packages_p1_s1", "arguments": arguments }),
            ));
            if [1000, 10_000, 20_000].contains(&number) {
                sizes.push(format!("{:.0}", megabytes_with_children(child.id())));
            }
        }
        let warm = percentile(&mut times, 0.5);
        println!(
            "| {runner} | {cold:.1} | {warm:.2} | {:.0} | {} |",
            cold / warm,
            sizes.join(", ")
        );
        drop(ask);
        child.wait().unwrap();
    }
}

fn megabytes_with_children(parent: u32) -> f64 {
    let stats = fs::read_dir("/proc").unwrap().flatten();
    let stats = stats.filter_map(|entry| fs::read_to_string(entry.path().join("stat")).ok());
    let pages = stats.filter_map(|stat| {
        let fields: Vec<_> = stat.split(' ').collect();
        let is_counted = [fields.first()?, fields.get(3)?].contains(&&&*parent.to_string());
        fields.get(23)?.parse::<f64>().ok().filter(|_| is_counted)
    });
    pages.sum::<f64>() * 4096.0 / 1e6
}

pub(crate) fn mcp(tools: &Tools) {
    const SKILLS: usize = 10_000;
    const PACKAGES: usize = 100;
    let root =
        tools.tree(&shape("10,000 skills of 8 KB", PACKAGES, 10_000, SKILLS, Twist::LongBodies));
    let once = in_turn(
        ["search debaba fibaba conbaba oraba", "list --json"]
            .map(|command| tools.skillmap(&root, command))
            .into(),
    );
    let started = Instant::now();
    let (mut child, mut ask) = serve(tools.skillmap(&root, "serve"));
    ask("server/discover", json!({}));
    let first_reply = ms_since(started);
    ask("tools/call", json!({ "name": "search_skills", "arguments": { "query": "debaba" } }));
    let first_search = ms_since(started);
    sleep(Duration::from_secs(2));
    let start_ticks = usage(&child).0;

    table("MCP, on 10,000 skills", &["Request", "median ms", "p99 ms", "MB after"]);
    let mut random = fastrand::Rng::with_seed(1);
    for (name, rounds) in [
        ("search_skills", 5000),
        ("read_skill", 5000),
        ("read_skill_file", 500),
        ("mandu_ai_brief", 200),
        ("tools/list", 200),
        ("skills/list", 100),
        ("skills/get", 500),
        ("resources/list", 100),
        ("resources/read", 500),
        ("resources/directory/read", 500),
        ("prompts/list", 100),
        ("prompts/get", 500),
        ("search_skills", 5000),
        ("read_skill", 5000),
    ] {
        let request = |_| {
            let skill = random.usize(..SKILLS);
            let id = format!("packages/p{}:s{skill}", skill % PACKAGES);
            let folder = format!("skill://{}", id.replace(':', "/"));
            let arguments =
                json!({ "query": trees::words(&mut random, 5), "id": id, "path": "SKILL.md" });
            match name {
                "resources/directory/read" => ask(name, json!({ "uri": folder })),
                _ if name.contains('/') => {
                    ask(name, json!({ "name": id, "uri": folder + "/SKILL.md" }))
                }
                _ => ask("tools/call", json!({ "name": name, "arguments": arguments })),
            }
        };
        let mut times: Vec<_> = (0..rounds).map(request).collect();
        println!(
            "| `{name}` | {:.2} | {:.2} | {:.0} |",
            percentile(&mut times, 0.5),
            percentile(&mut times, 0.99),
            usage(&child).1
        );
    }
    println!(
        "\nThe first reply came {first_reply:.0} ms after the start, and the first search result {first_search:.0} ms after it."
    );
    let ticks_before = usage(&child).0;
    let file = root.join("packages/p1/skills/s1/SKILL.md");
    let original = fs::read_to_string(&file).unwrap();
    for edit in (0..10).rev() {
        fs::write(&file, original.clone() + &"word ".repeat(edit)).unwrap();
        sleep(Duration::from_millis(500));
    }
    let (ticks, megabytes) = usage(&child);
    println!(
        "An edit costs {} ms of processor time, where the start took {} ms. After ten edits it has {megabytes:.0} MB.",
        ticks - ticks_before,
        start_ticks * 10
    );
    println!("One `skillmap search` takes {:.2} times `list --json`.", once[0].ms / once[1].ms);
    child.kill().and_then(|()| child.wait()).unwrap();
}
