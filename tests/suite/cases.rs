//! The acceptance cases in `cases/*.toml`.
//!
//! A case, and then each of its steps, lays out `skills`, `files`, `links` and `remove`, runs `run`
//! (by default `list --json`) in `cwd`, and compares what its other keys name. Tables match as
//! subsets.

use std::fs;

use serde_json::Value;
use skillmap_tests::{Ran, Repo, checkout};

#[test]
fn every_case_passes() {
    for file in fs::read_dir(checkout().join("tests/cases")).unwrap() {
        let cases: Value =
            toml::from_str(&fs::read_to_string(file.unwrap().path()).unwrap()).unwrap();
        assert!(!items(&cases["case"]).is_empty());
        for case in items(&cases["case"]) {
            println!("{}", case["name"]);
            let repo = Repo::default();
            [case].into_iter().chain(items(&case["step"])).for_each(|step| take_step(&repo, step));
        }
    }
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn texts(list: &Value) -> impl Iterator<Item = &str> {
    items(list).iter().map(|text| text.as_str().unwrap())
}

fn pairs(table: &Value) -> impl Iterator<Item = (&String, &str)> {
    table.as_object().into_iter().flatten().map(|(key, text)| (key, text.as_str().unwrap()))
}

fn matches(wanted: &Value, got: &Value) -> bool {
    match wanted {
        Value::Object(fields) => fields.iter().all(|(key, wanted)| matches(wanted, &got[key])),
        Value::Array(all) => {
            all.len() == items(got).len() && all.iter().zip(items(got)).all(|(a, b)| matches(a, b))
        }
        _ => wanted == got,
    }
}

fn take_step(repo: &Repo, step: &Value) {
    texts(&step["skills"]).for_each(|folder| _ = repo.skill(folder));
    pairs(&step["files"]).for_each(|(path, text)| _ = repo.file(path, text));
    pairs(&step["links"]).for_each(|(path, target)| _ = repo.link(path, target));
    texts(&step["remove"]).for_each(|path| fs::remove_file(repo.place(path)).unwrap());

    let mut command = repo.command("");
    command.args(shlex::split(step["run"].as_str().unwrap_or("list --json")).unwrap());
    let ran = Ran::of(command.current_dir(repo.root.join(step["cwd"].as_str().unwrap_or("."))));
    let ran = ran.exits(step["exit"].as_i64().unwrap_or(0) as i32);
    for (key, wanted) in step.as_object().unwrap() {
        let holds = match key.as_str() {
            "name" | "step" | "skills" | "files" | "links" | "remove" | "run" | "cwd" | "exit" => {
                true
            }
            "ids" => {
                let mut ids: Vec<_> = texts(wanted).collect();
                ids.sort_unstable();
                ran.each("skills", "id") == ids
            }
            "skill" => wanted.as_object().unwrap().iter().all(|(id, fields)| {
                items(&ran.json()["skills"])
                    .iter()
                    .any(|skill| skill["id"] == **id && matches(fields, skill))
            }),
            "json" => matches(wanted, &ran.json()),
            "reports" => items(wanted)
                .iter()
                .all(|one| items(&ran.json()["diagnostics"]).iter().any(|got| matches(one, got))),
            "quiet" => ran.each("diagnostics", "type").iter().all(|level| level == "note"),
            "stdout_has" => texts(wanted).all(|text| ran.stdout.contains(text)),
            "stdout_lacks" => !texts(wanted).any(|text| ran.stdout.contains(text)),
            "stderr_has" => texts(wanted).all(|text| ran.stderr.contains(text)),
            "max_chars" => ran.stdout.chars().count() as u64 <= wanted.as_u64().unwrap(),
            "exists" => texts(wanted).all(|path| repo.root.join(path).exists()),
            "absent" => !texts(wanted).any(|path| repo.root.join(path).exists()),
            "file_has" => pairs(wanted).all(|(path, text)| repo.read(path).contains(text)),
            "file_is" => pairs(wanted).all(|(path, text)| repo.read(path) == text),
            other => panic!("unknown key {other}"),
        };
        assert!(holds, "{key} = {wanted} does not hold for {ran:?}");
    }
}
