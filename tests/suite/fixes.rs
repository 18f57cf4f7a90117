//! `check --fix` over seeded frontmatters, judged by a YAML parser that skillmap does not use.

use fastrand::Rng;
use skillmap_tests::Repo;
use yaml_rust2::{Yaml, YamlLoader};

const SKILLS: usize = 1_000;

/// Defines the anchor that the values below refer to.
const FIRST_LINE: &str = "shared: &shared {a: 1} #base\n";

const PROSE_KEYS: [&str; 2] = ["description", "when_to_use"];
const OTHER_KEYS: [&str; 6] = ["effort", "paths", "hooks", "timeout", "x-team", "dependencies"];

/// Each value as typed, and as valid YAML that says what its author meant.
const PROSE: [[&str; 2]; 9] = [
    ["Plain words", "Plain words"],
    ["Plain words # a remark", "Plain words"],
    ["'Quoted: #1' #remark", "'Quoted: #1'"],
    [">-\n  Folded: #1\n  text", "'Folded: #1 text'"],
    ["Close issue #12 today", "'Close issue #12 today'"],
    ["Use when: deploying # a remark", "'Use when: deploying'"],
    ["First line\n  then: more", "'First line then: more'"],
    ["`ls` in C:\\dir", "'`ls` in C:\\dir'"],
    ["!important café", "'!important café'"],
];

/// Values that a fix must leave alone.
const VALID: [&str; 16] = [
    "opus",
    "opus #sonnet",
    "30 #seconds",
    "1.10 # version",
    "true #why",
    "#ff0000",
    "&unused word",
    "&unused {b: 2}",
    "!!str 12",
    "*shared",
    "*shared #copy",
    "\"a: b #c\" #d",
    "[a, 'b, c', {d: 1}, *shared] #e",
    "[docs/**, 2]",
    "|\n  a: b: c #d\n  - *.ts",
    ">- #note\n  one\n\n  two",
];

/// Values that YAML rejects, each with what its author meant.
const FAULTY: [[&str; 2]; 10] = [
    ["a: b", "'a: b'"],
    ["a: b #c", "'a: b'"],
    ["**/*.ts", "'**/*.ts'"],
    ["@team # owner", "'@team'"],
    ["'It's'", "\"It's\""],
    ["[**/*.{ts,tsx}, docs/**]", "['**/*.{ts,tsx}', docs/**]"],
    ["[httpx[http2], rich, 3] #pip", "['httpx[http2]', rich, 3]"],
    ["&unused [*.md, *shared]", "['*.md', *shared]"],
    ["[\n  *.a, #first\n  b\n  ]", "['*.a', b]"],
    ["{glob: *.rs, depth: 2}", "{glob: '*.rs', depth: 2}"],
];

/// Some YAML as its author typed it, and as a strict parser should read it after the fix.
struct Sample {
    typed: String,
    meant: String,
}

impl Sample {
    /// The sample as the value of `lead`, which is a key with its colon or a list's dash.
    fn after(&self, lead: &str) -> Self {
        let line = |value: &str| format!("{lead} {}\n", value.replace('\n', "\n  "));
        Self { typed: line(&self.typed), meant: line(&self.meant) }
    }
}

fn pick(random: &mut Rng, choices: &[[&str; 2]]) -> Sample {
    let [typed, meant] = random.choice(choices).unwrap();
    Sample { typed: typed.to_string(), meant: meant.to_string() }
}

fn value(random: &mut Rng, depth: usize) -> Sample {
    match random.usize(..10) {
        0 => pick(random, &FAULTY),
        1..=3 if depth < 2 => block(random, depth + 1),
        _ => {
            let valid = random.choice(VALID).unwrap();
            Sample { typed: valid.into(), meant: valid.into() }
        }
    }
}

/// A nested map, or a list of maps.
fn block(random: &mut Rng, depth: usize) -> Sample {
    let opening = random.choice(["\n", "#note\n", "&unused\n", "\n# note\n"]).unwrap();
    let mut block = Sample { typed: opening.into(), meant: opening.into() };
    let is_list = random.bool();
    for key in &["description:", "timeout:", "run:"][..random.usize(1..=3)] {
        let mut entry = value(random, depth).after(key);
        if is_list {
            entry = entry.after("-");
        }
        block.typed += &format!("{}\n", entry.typed.trim_end());
        block.meant += &format!("{}\n", entry.meant.trim_end());
    }
    Sample { typed: block.typed.trim_end().into(), meant: block.meant.trim_end().into() }
}

/// The outermost entries of one frontmatter, in a random order.
fn entries(random: &mut Rng) -> Vec<Sample> {
    let mut entries = Vec::new();
    for key in &PROSE_KEYS[..random.usize(1..=2)] {
        entries.push(pick(random, &PROSE).after(&format!("{key}:")));
    }
    for key in &OTHER_KEYS[..random.usize(..=OTHER_KEYS.len())] {
        entries.push(value(random, 0).after(&format!("{key}:")));
    }
    entries.push(
        pick(random, &[["opus #sonnet", "opus"], ["@opus #sonnet", "'@opus'"], ["opus", "opus"]])
            .after("model:"),
    );
    for entry in &mut entries {
        if random.usize(..20) == 0 {
            entry.typed = entry.typed.replacen(": ", ":\u{A0}", 1);
        }
    }
    random.shuffle(&mut entries);
    entries
}

fn file(name: &str, entries: &[Sample], line_end: &str) -> String {
    let typed: String = entries.iter().map(|entry| entry.typed.as_str()).collect();
    format!("---\n{FIRST_LINE}{typed}name: {name} #draft\n---\nBody: #1\n").replace('\n', line_end)
}

fn parse(yaml: &str) -> Yaml {
    let documents = YamlLoader::load_from_str(yaml);
    documents.unwrap_or_else(|error| panic!("{error} in\n{yaml}")).remove(0)
}

/// The key of one outermost entry and its value.
fn parse_entry(entry: &str) -> (Yaml, Yaml) {
    parse(&format!("{FIRST_LINE}{entry}")).into_hash().unwrap().pop_back().unwrap()
}

#[test]
fn after_a_fix_a_second_parser_reads_every_unreported_key_as_before() {
    let repo = Repo::default();
    let mut random = Rng::with_seed(12);
    let mut cases = Vec::new();
    for number in 0..SKILLS {
        let entries = entries(&mut random);
        let path = format!("skills/s{number}/SKILL.md");
        let line_end = random.choice(["\n", "\r\n"]).unwrap();
        let before = file(&format!("s{number}"), &entries, line_end);
        repo.file(&path, &before);
        cases.push((path, entries, before));
    }
    let reported = repo.run("check --format json").json();
    let reported = reported["diagnostics"].as_array().unwrap();
    repo.run("check --fix").exits(0);

    let mut fixed = 0;
    for (path, entries, before) in &cases {
        let after = repo.read(path);
        fixed += usize::from(after != *before);
        assert_eq!(after.lines().last(), Some("Body: #1"));
        let read = parse(after.split("---").nth(1).unwrap()).into_hash().unwrap();
        assert_eq!(read.len(), entries.len() + 2, "{after}");

        let reported_lines: Vec<_> = reported
            .iter()
            .filter(|found| found["path"] == **path)
            .map(|found| found["line"].as_u64().unwrap() as usize)
            .collect();
        let mut line = 3;
        for entry in entries {
            let lines = line..line + entry.typed.lines().count();
            line = lines.end;
            let (key, meant) = parse_entry(&entry.meant);
            assert_eq!(read[&key], meant, "{before}\n{after}");
            if !reported_lines.iter().any(|reported| lines.contains(reported)) {
                assert_eq!(read[&key], parse_entry(&entry.typed).1, "{before}\n{after}");
                assert!(after.replace('\r', "").contains(&entry.typed), "{before}\n{after}");
            }
        }
    }
    assert!((SKILLS / 2..SKILLS).contains(&fixed), "{fixed} of {SKILLS} files were fixed");
}
