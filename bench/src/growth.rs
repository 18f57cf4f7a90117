//! Shapes that invite quadratic work. Ten times the input should take at most ten times as long.

use std::fs::File;
use std::path::Path;

use serde_json::json;

use crate::timing::{in_turn, table};
use crate::tools::Tools;
use crate::trees::write;

/// The file that a command which reads stdin is given.
const REQUESTS: &str = "requests.jsonl";

struct Growth {
    name: &'static str,
    size: usize,
    command: &'static str,
    write: fn(&Path, usize),
}

const SHAPES: [Growth; 8] = [
    Growth {
        name: "linked resources in one folder",
        size: 500,
        command: "show a --json",
        write: linked_resources,
    },
    Growth {
        name: "missing links on one line",
        size: 1000,
        command: "check",
        write: missing_links,
    },
    Growth { name: "skills that share an alias", size: 500, command: "check", write: shared_alias },
    Growth { name: "ambiguous `next_skills`", size: 500, command: "check", write: ambiguous_next },
    Growth {
        name: "`**/x/*` rules and skills",
        size: 500,
        command: "generate --stdout",
        write: ignore_rules,
    },
    Growth { name: "segments of a resource URI", size: 20_000, command: "serve", write: long_uri },
    Growth {
        name: "items in a refused MCP request",
        size: 750_000,
        command: "serve",
        write: huge_request,
    },
    Growth {
        name: "levels of nesting in TypeScript",
        size: 100_000,
        command: "generate --stdout",
        write: deep_module,
    },
];

pub(crate) fn report(tools: &Tools) {
    table(
        "Ten times as many",
        &["Of", "Command", "from", "ms", "ten times as many ÷ that", "peak MB"],
    );
    for Growth { name, size, command, write } in SHAPES {
        let [small, large] = [size, 10 * size].map(|size| {
            let root = tools.tree_from(&format!("{size} {name}"), |root| write(root, size));
            if command != "serve" {
                return in_turn(vec![tools.skillmap(&root, command)])[0];
            }
            // The shell opens the requests anew for each run, and then becomes the server.
            let mut shell = tools.command(Path::new("sh"), &root, "-c");
            shell.arg(format!("exec \"$0\" serve < {REQUESTS}")).arg(tools.built.join("skillmap"));
            in_turn(vec![shell])[0]
        });
        let ratio = large.ms / small.ms;
        println!(
            "| {name} | `{command}` | {size} | {:.1} | {ratio:.1} | {:.0} |",
            small.ms, large.mb
        );
    }
}

fn skill(root: &Path, folder: &str, keys: &str, body: &str) {
    let name = folder.rsplit('/').next().unwrap();
    let text = format!("---\nname: {name}\ndescription: Does {folder}\n{keys}\n---\n{body}\n");
    write(&root.join(folder).join("SKILL.md"), &text);
}

fn linked_resources(root: &Path, size: usize) {
    skill(root, "skills/a", "", "");
    for number in 0..size {
        File::create(root.join(format!("skills/a/file{number}"))).unwrap();
        let link = root.join(format!("skills/a/link{number}"));
        std::os::unix::fs::symlink(format!("file{number}"), link).unwrap();
    }
}

fn missing_links(root: &Path, size: usize) {
    let links: String = (0..size).map(|number| format!("[see](page{number}.md) ")).collect();
    skill(root, "skills/a", "", &links);
}

fn shared_alias(root: &Path, size: usize) {
    (0..size).for_each(|number| skill(root, &format!("skills/s{number}"), "aliases: same", ""));
}

fn ambiguous_next(root: &Path, size: usize) {
    for number in 0..size / 2 {
        skill(root, &format!("a{number}/skills/deploy"), "", "");
        skill(root, &format!("b{number}/skills/build"), "next_skills: deploy", "");
    }
}

fn ignore_rules(root: &Path, size: usize) {
    let rules: String = (0..size).map(|number| format!("**/x{number}/*\n")).collect();
    write(&root.join(".gitignore"), &rules);
    (0..size).for_each(|number| skill(root, &format!("skills/s{number}"), "", ""));
}

fn request(root: &Path, method: &str, mut params: serde_json::Value) {
    skill(root, "skills/a", "", "");
    params["_meta"] = crate::live::request_meta();
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    write(&root.join(REQUESTS), &format!("{request}\n"));
}

fn long_uri(root: &Path, size: usize) {
    request(root, "resources/read", json!({ "uri": format!("skill://a{}", "/x".repeat(size)) }));
}

fn huge_request(root: &Path, size: usize) {
    request(root, "tools/call", json!({ "name": "read_skill", "arguments": { "id": "ITEMS" } }));
    // A tree of this size would raise the peak memory that each child process inherits.
    let template = std::fs::read_to_string(root.join(REQUESTS)).unwrap();
    let (before, after) = template.split_once("\"ITEMS\"").unwrap();
    write(&root.join(REQUESTS), &[before, "[", &"0,".repeat(size), "0]", after].concat());
}

fn deep_module(root: &Path, size: usize) {
    let source = format!("export const skill = {}{};", "[".repeat(size), "]".repeat(size));
    write(&root.join("skills/a/index.ts"), &source);
}
