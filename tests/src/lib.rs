//! Runs the built binary in temporary repositories.

pub mod clients;
mod server;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use serde_json::Value;
use tempfile::TempDir;

pub use self::server::Server;

/// The root of the checkout.
pub fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

/// Runs a tool that must succeed, and gives its stdout.
pub fn succeed(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let [stdout, stderr] =
        [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
    assert!(output.status.success(), "{command:?}\n{stdout}\n{stderr}");
    stdout.into_owned()
}

/// The folder with the binary and the plugins, freshly built.
pub static BUILT: LazyLock<PathBuf> = LazyLock::new(|| {
    let test = std::env::current_exe().unwrap();
    let is_profile = |folder: &&Path| folder.ends_with("debug") || folder.ends_with("release");
    let profile = test.ancestors().find(is_profile).unwrap().to_owned();
    let release = profile.ends_with("release").then_some("--release");
    succeed(
        Command::new(env!("CARGO"))
            .args(["build", "--workspace", "--locked"])
            .args(release)
            .current_dir(checkout()),
    );
    profile
});

/// `node_modules/.bin`, with what the lockfile pins freshly installed.
pub static NPM_BIN: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = checkout().join("tests");
    let (lock, installed) =
        (folder.join("package-lock.json"), folder.join("node_modules/installed-lock.json"));
    if fs::read(&installed).ok() != fs::read(&lock).ok() {
        succeed(Command::new("npm").args(["ci", "--no-audit", "--no-fund"]).current_dir(&folder));
        fs::copy(lock, installed).unwrap();
    }
    folder.join("node_modules/.bin")
});

/// The PATH, with the binary and the npm tools in front.
pub fn path_with_tools() -> std::ffi::OsString {
    let inherited = std::env::var_os("PATH").unwrap();
    std::env::join_paths(
        [BUILT.clone(), NPM_BIN.clone()].into_iter().chain(std::env::split_paths(&inherited)),
    )
    .unwrap()
}

/// Waits until `holds` does. The deadline only keeps a failure from hanging.
#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(30);
    while !holds() {
        assert!(Instant::now() < deadline, "never: {what}");
        std::thread::sleep(Duration::from_millis(15));
    }
}

/// A git root with a home folder of its own.
pub struct Repo {
    /// The project.
    pub root: PathBuf,
    /// What `~/` stands for.
    pub home: PathBuf,
    _scratch: TempDir,
}

/// A finished run.
#[derive(Debug)]
pub struct Ran {
    /// `None` after a signal.
    pub exit: Option<i32>,
    /// Its stdout.
    pub stdout: String,
    /// Its stderr.
    pub stderr: String,
}

impl Default for Repo {
    fn default() -> Self {
        Self::named("project")
    }
}

impl Repo {
    /// An empty project in a folder of this name.
    pub fn named(name: &str) -> Self {
        let scratch = TempDir::new().unwrap();
        let base = scratch.path().canonicalize().unwrap();
        let (root, home) = (base.join(name), base.join("home"));
        fs::create_dir_all(root.join(".git")).unwrap();
        fs::create_dir(&home).unwrap();
        Self { root, home, _scratch: scratch }
    }

    /// The absolute path of `path`, with the folders above it made.
    pub fn place(&self, path: &str) -> PathBuf {
        let full = path
            .strip_prefix("~/")
            .map_or_else(|| self.root.join(path), |rest| self.home.join(rest));
        fs::create_dir_all(full.parent().unwrap()).unwrap();
        full
    }

    /// Writes a file.
    pub fn file(&self, path: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::write(self.place(path), contents).unwrap();
        self
    }

    /// Writes a valid SKILL.md into `folder`.
    pub fn skill(&self, folder: &str) -> &Self {
        let (name, description) =
            (folder.rsplit('/').next().unwrap(), Value::from(format!("From {folder}")));
        self.file(
            &format!("{folder}/SKILL.md"),
            format!("---\nname: {name}\ndescription: {description}\n---\nBody of {folder}\n"),
        )
    }

    /// Makes a symbolic link.
    pub fn link(&self, path: &str, target: impl AsRef<Path>) -> &Self {
        std::os::unix::fs::symlink(target, self.place(path)).unwrap();
        self
    }

    /// A file's text.
    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// `program` in the root, with nothing of the real home folder.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.root)
            .env_clear()
            .env("HOME", &self.home)
            .env("PATH", std::env::var_os("PATH").unwrap());
        for role in ["AUTHOR", "COMMITTER"] {
            command
                .env(format!("GIT_{role}_NAME"), "test")
                .env(format!("GIT_{role}_EMAIL"), "test");
        }
        command.stdin(Stdio::null());
        command
    }

    /// Runs shell commands that must all succeed, with git and skillmap on the PATH.
    pub fn sh(&self, script: &str) -> String {
        succeed(self.program("bash").args(["-ec", script]).env("PATH", path_with_tools()))
    }

    /// skillmap with these arguments, which spaces separate.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(BUILT.join("skillmap"));
        command.args(arguments.split_whitespace());
        command
    }

    /// Runs skillmap.
    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }
}

impl Ran {
    /// Runs a command to its end.
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            exit: output.status.code(),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.exit, Some(status), "{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that either stream holds `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "no {text:?} in\n{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }

    /// Its stdout as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }

    /// One text field of each item of a list in its JSON.
    #[track_caller]
    pub fn each(&self, list: &str, field: &str) -> Vec<String> {
        self.json()[list]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item[field].as_str().unwrap().to_owned())
            .collect()
    }
}
