//! The acceptance cases in this folder, each as a test of its own.
//!
//! A case, and then each of its steps, lays out `skills`, `files`, `links` and `remove`, runs the
//! shell commands in `sh`, runs `run` (by default `list --json`) in `cwd` with `env`, and compares
//! what its other keys name. Tables match as subsets.

use std::fs;
use std::process::Command;

use libtest_mimic::{Arguments, Trial};
use serde_json::Value;
use skillmap_tests::{BUILT, Ran, Repo, checkout, path_with_tools, succeed};

fn main() {
    let mut trials = Vec::new();
    for entry in fs::read_dir(checkout().join("tests/cases")).unwrap() {
        let file = entry.unwrap().path();
        if file.extension().is_none_or(|extension| extension != "toml") {
            continue;
        }
        let cases: Value = toml::from_str(&fs::read_to_string(&file).unwrap()).unwrap();
        assert!(!items(&cases["case"]).is_empty());
        for case in items(&cases["case"]).to_vec() {
            let stem = file.file_stem().unwrap().display();
            let name = format!("{stem}: {}", case["name"].as_str().unwrap());
            trials.push(Trial::test(name, move || {
                let repo = Repo::default();
                take_step(&repo, &case);
                items(&case["step"]).iter().for_each(|step| take_step(&repo, step));
                Ok(())
            }));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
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

fn lay_out(repo: &Repo, step: &Value) {
    for folder in texts(&step["skills"]) {
        repo.skill(folder);
    }
    for (path, text) in pairs(&step["files"]) {
        repo.file(path, text.replace("{bin}", BUILT.to_str().unwrap()));
    }
    for (path, target) in pairs(&step["links"]) {
        repo.link(path, target);
    }
    for path in texts(&step["remove"]).map(|path| repo.place(path)) {
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
    }
}

fn with_env(repo: &Repo, step: &Value, mut command: Command) -> Command {
    command.env("PATH", path_with_tools());
    for (name, value) in pairs(&step["env"]) {
        command.env(name, value.replace('~', repo.home.to_str().unwrap()));
    }
    command
}

fn take_step(repo: &Repo, step: &Value) {
    let shell = |key: &str| {
        if let Some(script) = step[key].as_str() {
            succeed(with_env(repo, step, repo.program("bash")).args(["-exc", script]));
        }
    };
    lay_out(repo, step);
    shell("sh");
    let mut command = with_env(repo, step, repo.command(""));
    command.args(shlex::split(step["run"].as_str().unwrap_or("list --json")).unwrap());
    let ran = Ran::of(command.current_dir(repo.root.join(step["cwd"].as_str().unwrap_or("."))));
    compare(repo, step, &ran.exits(step["exit"].as_i64().unwrap_or(0) as i32));
    shell("test");
}

fn compare(repo: &Repo, step: &Value, ran: &Ran) {
    let is_reported =
        |wanted: &Value| items(&ran.json()["diagnostics"]).iter().any(|got| matches(wanted, got));
    for (key, wanted) in step.as_object().unwrap() {
        let holds = match key.as_str() {
            "name" | "step" | "skills" | "files" | "links" | "remove" | "sh" | "env" | "run"
            | "cwd" | "exit" | "test" => true,
            "ids" => {
                let mut ids: Vec<_> = texts(wanted).collect();
                ids.sort_unstable();
                let mut listed = ran.each("skills", "id");
                listed.sort_unstable();
                listed == ids
            }
            "skill" => wanted.as_object().unwrap().iter().all(|(id, fields)| {
                items(&ran.json()["skills"])
                    .iter()
                    .any(|skill| skill["id"] == **id && matches(fields, skill))
            }),
            "json" => matches(wanted, &ran.json()),
            "reports" => items(wanted).iter().all(is_reported),
            "silent" => !items(wanted).iter().any(is_reported),
            "quiet" => ran.each("diagnostics", "type").iter().all(|level| level == "note"),
            "stdout_has" => texts(wanted).all(|text| ran.stdout.contains(text)),
            "stdout_lacks" => !texts(wanted).any(|text| ran.stdout.contains(text)),
            "stderr_has" => texts(wanted).all(|text| ran.stderr.contains(text)),
            "stderr_lacks" => !texts(wanted).any(|text| ran.stderr.contains(text)),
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
