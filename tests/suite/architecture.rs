//! Dependencies point one way.

use std::fs;
use std::path::{Path, PathBuf};

use skillmap_tests::checkout;

fn rust_files(path: &Path) -> Vec<PathBuf> {
    if !path.is_dir() {
        return vec![path.with_extension("rs")];
    }
    let entries = fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|entry| rust_files(&entry)).collect()
}

/// The first segment of each path in `code` that starts at the crate's root, as `crate::fs::disk`,
/// `crate::{config, scan}` and enough `super::` steps do. `depth` counts the module's own segments.
fn names_at_root(code: &str, depth: usize) -> Vec<&str> {
    let climb = "super::".repeat(depth);
    let rests = ["crate::", &climb].map(|start| code.split(start).skip(1).collect::<Vec<_>>());
    let mut names = Vec::new();
    for rest in rests.concat() {
        let items = match rest.strip_prefix('{') {
            Some(group) => group.split(';').next().unwrap().split(',').collect(),
            None => vec![rest],
        };
        let is_in_name = |c: char| c.is_alphanumeric() || c == '_';
        names.extend(items.iter().filter_map(|item| item.trim().split(|c| !is_in_name(c)).next()));
    }
    names.retain(|name| !name.is_empty());
    names
}

#[test]
fn a_room_of_core_uses_only_the_rooms_above_it() {
    let source = checkout().join("crates/core/src");
    let lib = fs::read_to_string(source.join("lib.rs")).unwrap();
    let declared =
        lib.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let rooms: Vec<_> = declared.map(|rest| rest.trim_end_matches(';')).collect();
    let expected = [
        "model", "fs", "config", "discover", "scan", "merge", "query", "lint", "render", "output",
        "project",
    ];
    assert_eq!(rooms, expected);

    let mut uses = 0;
    for (position, room) in rooms.iter().enumerate() {
        for file in rust_files(&source.join(room)) {
            let depth = file.strip_prefix(&source).unwrap().iter().count()
                - usize::from(file.ends_with("mod.rs"));
            let text = fs::read_to_string(&file).unwrap();
            let code = text.split("#[cfg(test)]\nmod tests").next().unwrap();
            for name in names_at_root(code, depth) {
                assert!(
                    rooms[..=position].contains(&name),
                    "{} may not use `{name}`",
                    file.display()
                );
                uses += 1;
            }
        }
    }
    assert!(uses > 100, "only {uses} imports were recognised");
}

#[test]
fn each_crate_depends_only_on_the_layer_below_it() {
    for (folder, allowed) in [
        ("crates/core/abi", &[][..]),
        ("crates/core", &["abi"]),
        ("crates/scanners", &["abi"]),
        ("plugins/openapi", &["abi"]),
        ("plugins/package-scripts", &["abi"]),
        ("crates/workspace", &["abi", "core", "scanners"]),
        ("crates/mcp", &["workspace"]),
        ("crates/node", &["workspace"]),
        ("crates/cli", &["mcp", "workspace"]),
    ] {
        let manifest = fs::read_to_string(checkout().join(folder).join("Cargo.toml")).unwrap();
        let keys = manifest.lines().filter_map(|line| line.strip_prefix("skillmap-"));
        let used: Vec<_> = keys.filter_map(|rest| rest.split(['.', ' ']).next()).collect();
        assert_eq!(used, allowed, "{folder}");
    }
}
