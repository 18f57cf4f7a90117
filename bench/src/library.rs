//! The Node library, installed from its packages, beside the loader that Logician's mirrors.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::timing::table;
use crate::tools::{Tools, succeed};

const PI: &str = "@earendil-works/pi-coding-agent@1.12.0";

pub(crate) fn report(tools: &Tools, trees: impl Iterator<Item = PathBuf>) {
    let bench = Path::new(env!("CARGO_MANIFEST_DIR"));
    let packages = tools.built.with_file_name("peers").join("library");
    let tarballs = packages.join("tarballs");
    let _ = fs::remove_dir_all(&tarballs);
    let mut pack = Command::new("node");
    succeed(
        pack.arg(bench.join("../npm/pack.js")).arg(tools.built.join("skillmap")).arg(&tarballs),
    );
    fs::write(packages.join("package.json"), "{}").unwrap();
    let tarballs = tarballs.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let mut install = Command::new("npm");
    succeed(
        install
            .args(["install", "--no-save", "--ignore-scripts", PI])
            .args(tarballs)
            .current_dir(&packages),
    );

    let columns = [
        "Tree",
        "`loadSkills` ms",
        "µs a skill",
        "pi ÷ it",
        "`loadProject`",
        "find",
        "catalog",
        "invocation",
        "search",
    ];
    table("The Node library", &columns);
    for root in trees {
        let status =
            Command::new("node").arg(bench.join("library.js")).arg(&packages).arg(root).status();
        assert!(status.unwrap().success());
    }
}
