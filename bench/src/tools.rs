//! Builds skillmap, installs its peers, and keeps the seeded trees.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::trees::Shape;

pub(crate) struct Tools {
    /// The folder with the release builds.
    pub(crate) built: PathBuf,
    skilo: PathBuf,
    ripgrep: PathBuf,
    trees: PathBuf,
    seed: u64,
}

impl Tools {
    pub(crate) fn prepare(seed: u64) -> Self {
        let built = std::env::current_exe().unwrap().ancestors().nth(2).unwrap().join("release");
        let cargo = |arguments: &[&str]| {
            let status = Command::new(env!("CARGO"))
                .args(arguments)
                .current_dir(env!("CARGO_MANIFEST_DIR"))
                .status();
            assert!(status.unwrap().success(), "cargo {arguments:?} failed");
        };
        cargo(&["build", "-q", "--release", "--workspace"]);
        let peers = built.with_file_name("peers");
        let peer = |program: &str, package: &str| {
            let installed = peers.join("bin").join(program);
            let found = which::which(program).unwrap_or(installed);
            if !found.exists() {
                cargo(&["install", "-q", "--locked", package, "--root", peers.to_str().unwrap()]);
            }
            let version = Command::new(&found).arg("--version").output().unwrap().stdout;
            println!("{}", String::from_utf8_lossy(&version).lines().next().unwrap_or(program));
            found
        };
        // Outside the checkout, whose own ignore files the peers would read.
        let trees = std::env::temp_dir().join(format!("skillmap-bench-{seed}"));
        Self {
            skilo: peer("skilo", "skilo@0.11.1"),
            ripgrep: peer("rg", "ripgrep"),
            built,
            trees,
            seed,
        }
    }

    /// The tree of this shape, a git repository with every file added. It is made on first use.
    pub(crate) fn tree(&self, shape: &Shape) -> PathBuf {
        self.tree_from(shape.name, |root| shape.write(root, self.seed))
    }

    pub(crate) fn tree_from(&self, name: &str, write: impl FnOnce(&Path)) -> PathBuf {
        let root = self.trees.join(skillmap_workspace::abi::path::slug(name));
        if !root.join(".git/index").exists() {
            let _ = std::fs::remove_dir_all(&root);
            write(&root);
            for arguments in ["init -q", "add -A"] {
                assert!(
                    self.command(Path::new("git"), &root, arguments).status().unwrap().success()
                );
            }
        }
        root
    }

    pub(crate) fn command(&self, program: &Path, root: &Path, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .args(arguments.split(' '))
            .current_dir(root)
            .env("HOME", self.trees.join("home"))
            .env("SKILO_OFFLINE", "1");
        command.env_remove("XDG_CONFIG_HOME");
        command
    }

    pub(crate) fn skillmap(&self, root: &Path, arguments: &str) -> Command {
        self.command(&self.built.join("skillmap"), root, arguments)
    }

    pub(crate) fn skilo(&self, root: &Path, arguments: &str) -> Command {
        self.command(&self.skilo, root, arguments)
    }

    pub(crate) fn ripgrep(&self, root: &Path) -> Command {
        self.command(&self.ripgrep, root, "--files --hidden -g !.git -g SKILL.md")
    }

    pub(crate) fn ripgrep_search(&self, root: &Path) -> Command {
        self.command(&self.ripgrep, root, "--count -e ghp_ -e AKIA -e wget .")
    }

    /// This program in one of [`Role`](crate::floor::Role)'s parts.
    pub(crate) fn acting_as(&self, root: &Path, role: &str) -> Command {
        self.command(&self.built.join("skillmap-bench"), root, &format!(". --act-as {role}"))
    }
}

pub(crate) fn succeed(command: &mut Command) {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {output:?}");
}
