//! Asks git about the base commit, with commands that write nothing, fetch nothing and run no
//! program that the clone's config names.

use std::collections::BTreeSet;
use std::io::{self, BufRead, Read, Seek, Write};
use std::path::Path;
use std::process::{Command, Output};

use skillmap_core::model::RelPath;

use crate::{Error, Result};

/// What a path is in a commit.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mode {
    File,
    Link,
    Submodule,
}

/// One path of a commit, relative to the project's root.
pub(super) struct Entry {
    pub(super) path: String,
    pub(super) mode: Mode,
    object: String,
}

/// The repository around a project's root.
pub(super) struct Git<'a> {
    pub(super) root: &'a Path,
}

impl Git<'_> {
    /// The commit at which `HEAD` and `reference` parted.
    pub(super) fn merge_base(&self, reference: &str) -> Result<String> {
        let shallow = run(self.command().args(["rev-parse", "--is-shallow-repository"]))?;
        if !shallow.status.success() {
            let reason = text(&shallow.stderr);
            return Err(Error::usage(format!("diff needs a git repository: {reason}")));
        }
        let help = if text(&shallow.stdout) == "true" {
            "this clone is shallow: run `git fetch --unshallow origin \
             '+refs/heads/*:refs/remotes/origin/*'`, or set `fetch-depth: 0` in actions/checkout"
        } else {
            "name a branch, tag or commit of this history, and fetch it first if it is remote"
        };
        let mut resolve = self.command();
        resolve.args(["rev-parse", "--verify", "--quiet", "--end-of-options"]);
        let commit = run(resolve.arg(format!("{reference}^{{commit}}")))?;
        let id = text(&commit.stdout);
        if !commit.status.success() || !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            return Err(Error::usage(format!("`{reference}` names no commit; {help}")));
        }
        let base = run(self.command().args(["merge-base", "HEAD", &id]))?;
        if !base.status.success() {
            return Err(Error::usage(format!("`{reference}` shares no commit with HEAD; {help}")));
        }
        Ok(text(&base.stdout))
    }

    /// Every path of `commit` under the root.
    pub(super) fn entries(&self, commit: &str) -> Result<Vec<Entry>> {
        let listing = stdout(self.command().args(["ls-tree", "-r", "-z", commit]))?;
        Ok(records(&listing).filter_map(parse_entry).collect())
    }

    /// The paths that may differ from `commit`. A file that was only saved again is among them.
    pub(super) fn touched(&self, commit: &str) -> Result<BTreeSet<String>> {
        let mut compare = self.command();
        // Git passes a file as new as the index through its filter, so each filter is emptied.
        // The environment takes any name, where `-c` would split one at `=`.
        let keys = stdout(self.command().args(["config", "-z", "--list", "--name-only"]))?;
        let mut count = 0;
        for key in keys.split(|&byte| byte == 0).filter(|key| key.starts_with(b"filter.")) {
            let key = str::from_utf8(key).map_err(|_| {
                Error::usage("a filter in git's config has a name that is not UTF-8")
            })?;
            compare.env(format!("GIT_CONFIG_KEY_{count}"), key);
            compare.env(format!("GIT_CONFIG_VALUE_{count}"), "");
            count += 1;
        }
        compare.env("GIT_CONFIG_COUNT", count.to_string());
        compare.args(["diff-index", "-z", "--name-only", "--relative", "--no-renames"]);
        let tracked = stdout(compare.args(["--ignore-submodules=all", commit, "--"]))?;
        let new = stdout(self.command().args(["ls-files", "-z", "-o", "--exclude-standard"]))?;
        Ok(records(&tracked).chain(records(&new)).map(str::to_owned).collect())
    }

    /// The stored bytes of each entry, in order.
    pub(super) fn read(&self, entries: &[&Entry]) -> Result<Vec<Vec<u8>>> {
        if entries.is_empty() {
            return Ok(Vec::new());
        }
        // With a pipe for the list, git and this process could each wait for the other.
        let mut list = tempfile::tempfile()?;
        let objects: Vec<_> = entries.iter().map(|entry| entry.object.as_str()).collect();
        list.write_all((objects.join("\n") + "\n").as_bytes())?;
        list.rewind()?;
        let output = run(self.command().args(["cat-file", "--batch", "--buffer"]).stdin(list))?;
        let mut rest = output.stdout.as_slice();
        let mut blobs = Vec::new();
        for entry in entries {
            let mut header = String::new();
            rest.read_line(&mut header)?;
            let Some(Ok(size)) = header.split_whitespace().nth(2).map(str::parse::<usize>) else {
                return Err(Error::usage(format!(
                    "this clone lacks the base's `{}`; run `git fetch --refetch --no-filter`",
                    entry.path
                )));
            };
            let mut blob = vec![0; size];
            rest.read_exact(&mut blob)?;
            rest.skip_until(b'\n')?;
            blobs.push(blob);
        }
        Ok(blobs)
    }

    fn command(&self) -> Command {
        let mut git = Command::new("git");
        git.arg("-C").arg(self.root);
        git.args(["-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null"]);
        git.env("GIT_OPTIONAL_LOCKS", "0").env("GIT_NO_LAZY_FETCH", "1");
        // An older git would still fetch for a partial clone, unless it has no protocol to use.
        git.env("GIT_ALLOW_PROTOCOL", "");
        // The first hides the clone's filters from `git config`, and the second could restore one.
        git.env_remove("GIT_CONFIG").env_remove("GIT_CONFIG_PARAMETERS");
        git
    }
}

fn run(git: &mut Command) -> Result<Output> {
    git.output().map_err(|error| Error::io(&error, format!("cannot start git: {error}")))
}

fn stdout(git: &mut Command) -> Result<Vec<u8>> {
    let output = run(git)?;
    if !output.status.success() {
        return Err(io::Error::other(format!("git failed: {}", text(&output.stderr))).into());
    }
    Ok(output.stdout)
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim().to_owned()
}

fn records(bytes: &[u8]) -> impl Iterator<Item = &str> {
    let records = bytes.split(|&byte| byte == 0).filter(|record| !record.is_empty());
    records.filter_map(|record| str::from_utf8(record).ok())
}

fn parse_entry(record: &str) -> Option<Entry> {
    let (fields, path) = record.split_once('\t')?;
    // A commit can hold paths that git would refuse to check out, such as `../a`.
    let is_git = path.split('/').any(|name| name.eq_ignore_ascii_case(".git"));
    if is_git
        || RelPath::new(path)?.as_str() != path
        || (cfg!(windows) && path.contains(['\\', ':']))
    {
        return None;
    }
    let mut fields = fields.split(' ');
    let mode = match fields.next()? {
        "120000" => Mode::Link,
        "160000" => Mode::Submodule,
        _ => Mode::File,
    };
    Some(Entry { path: path.to_owned(), mode, object: fields.nth(1)?.to_owned() })
}
