//! Reads `skills.toml` and checks all of it that does not depend on a scanner.

mod file;
mod ids;
mod levels;
mod run;
mod unknown;

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;

use skillmap_abi::{Globs, decode};
use toml::de::DeTable;

pub(crate) use self::file::ScannerTable;
pub use self::file::SyncMode;
pub use self::ids::IdGlobs;
pub(crate) use self::levels::{Level, Levels};
pub use self::run::{HttpConfig, RunConfig, timeout_of};
use crate::fs::patterns::Patterns;
use crate::fs::{disk, may_quote};
use crate::model::{Diagnostic, Region, RelPath, SkillId, rules};

/// The config file's name.
pub const FILE_NAME: &str = "skills.toml";

/// The locations that rank first when `locations` does not say otherwise. They are also the user
/// folders, under the home folder.
pub const CLIENT_LOCATIONS: [&str; 3] = [".ziva/skills", ".agents/skills", ".claude/skills"];

/// Between them, these reach nearly every client.
const SYNC_TARGETS: [&str; 2] = [".agents/skills", ".claude/skills"];

/// The one folder in the output folder, which holds the modules of generated skills.
pub(crate) const MODULES_FOLDER: &str = "generated";

/// An error in `skills.toml`.
pub type Error = Box<Diagnostic>;

/// The settings, checked and with defaults filled in.
#[derive(Debug)]
pub struct Config {
    /// The output folder, relative to the root.
    pub output_dir: RelPath,
    /// The `[run]` table.
    pub run: RunConfig,
    /// The `[sync]` table.
    pub sync: SyncConfig,
    /// The names of the packages whose skills load.
    pub dependencies: Globs,
    pub(crate) exclude: Patterns,
    /// The folders that hold skills, in rank order. The clients' own are always among them.
    pub locations: Vec<String>,
    pub(crate) lint: Levels,
    pub(crate) scanners: BTreeMap<String, ScannerTable>,
    text: String,
    /// The file as it was read, or `None` if there was none.
    bytes: Option<Vec<u8>>,
}

/// The `[sync]` table, checked and with defaults filled in.
#[derive(Debug, Default)]
pub struct SyncConfig {
    /// The folders to fill, relative to the root.
    pub targets: Vec<RelPath>,
    /// What an entry is.
    pub mode: SyncMode,
    /// If it is empty, every hand-written skill is included.
    pub include: IdGlobs,
    /// It outranks `include`.
    pub exclude: IdGlobs,
    /// Whether the entries are for committing.
    pub commit: bool,
}

impl Default for Config {
    fn default() -> Self {
        Self::parse("").expect("an empty file is valid")
    }
}

impl Config {
    /// Reads the root's config, which need not exist.
    pub fn load(root: &Path) -> Result<Self, Error> {
        let mut config = Self::read(root)?;
        // Node and Bun start a relative import at the file's real place, so the generated imports
        // must too. A link that leaves the root is refused when something is written.
        let real = crate::fs::links::resolve(&root.join(config.output_dir.as_str()));
        if let Some(real) = RelPath::between(root, &real)
            && let Ok(real) = config.folder(&[], &real)
        {
            config.output_dir = real;
        }
        Ok(config)
    }

    fn read(root: &Path) -> Result<Self, Error> {
        let invalid = |message| Diagnostic::new(&rules::INVALID_CONFIG, FILE_NAME, message);
        match disk::read(&root.join(FILE_NAME)) {
            Ok(bytes) => {
                let text = decode(&bytes).ok_or_else(|| {
                    invalid("the file is not UTF-8 text".into())
                        .help("save it with the UTF-8 encoding")
                })?;
                let config =
                    Self::parse(&text).map_err(|error| without_quotes_if_linked(root, error))?;
                Ok(Self { bytes: Some(bytes), ..config })
            }
            Err(error) if disk::is_absent(&error) => Ok(Self::default()),
            Err(error) => Err(invalid(format!("cannot read the file: {error}")).into()),
        }
    }

    /// Checks the text of a config.
    pub fn parse(text: &str) -> Result<Self, Error> {
        let file: file::File = toml::from_str(text).map_err(|error| syntax_error(text, &error))?;
        let mut config = Self {
            output_dir: RelPath::default().child(".mandu/skills"),
            run: RunConfig::default(),
            sync: SyncConfig::default(),
            dependencies: Globs::default(),
            exclude: Patterns::from_lines(&file.exclude),
            locations: Vec::new(),
            lint: file.lint,
            scanners: file.scanners,
            text: text.to_owned(),
            bytes: None,
        };
        if let Some(dir) = &file.output.dir {
            config.output_dir = config.folder(&["output", "dir"], dir)?;
        }
        for location in file.locations.iter().map(String::as_str).chain(CLIENT_LOCATIONS) {
            config.locations.push(config.folder(&["locations"], location)?.into());
        }
        config.run = config.run_table(file.run)?;
        config.sync = config.sync_table(file.sync)?;
        // A lone `*` means every package, even one with a scope.
        let widen = |glob: String| if glob == "*" { "**".into() } else { glob };
        let packages = file.dependencies.include.into_iter().map(widen).collect();
        config.dependencies = config.globs(&["dependencies", "include"], packages)?;
        Ok(config)
    }

    fn sync_table(&self, table: file::Sync) -> Result<SyncConfig, Error> {
        let targets = table.targets.unwrap_or_else(|| SYNC_TARGETS.map(String::from).into());
        if targets.is_empty() {
            let help = "name a folder; `skillmap sync --clean` removes what sync has made";
            return Err(self.error_at(&["sync", "targets"], "the list is empty", help));
        }
        let targets = targets.iter().map(|target| self.folder(&["sync", "targets"], target));
        Ok(SyncConfig {
            targets: targets.collect::<Result<_, _>>()?,
            mode: table.mode,
            include: self.globs(&["sync", "include"], table.include)?.into(),
            exclude: self.globs(&["sync", "exclude"], table.exclude)?.into(),
            commit: table.commit,
        })
    }

    pub(crate) fn globs(&self, keys: &[&str], written: Vec<String>) -> Result<Globs, Error> {
        Globs::new(written).map_err(|error| self.glob_error(keys, error))
    }

    pub(crate) fn glob_error(&self, keys: &[&str], error: String) -> Error {
        self.error_at(keys, error, "globs know `*`, `**`, `?`, `[a-z]` and `{a,b}`")
    }

    /// The file that this config was read from, by which a watcher can tell that it has changed.
    pub fn bytes(&self) -> Option<&[u8]> {
        self.bytes.as_deref()
    }

    /// Where `generate` writes the module of a generated skill.
    pub(crate) fn module_path(&self, id: &SkillId) -> RelPath {
        self.output_dir.child(MODULES_FOLDER).child(id.scope()).child(&format!("{}.ts", id.local()))
    }

    /// The JSON Schema of the file.
    pub fn schema() -> schemars::Schema {
        schemars::schema_for!(file::File)
    }

    fn folder(&self, keys: &[&str], written: &str) -> Result<RelPath, Error> {
        let slashed = written.replace('\\', "/");
        let is_plain = |folder: &RelPath| {
            !folder.contains([':', '*'])
                && !folder.starts_with('~')
                && !folder.split('/').any(|name| name == ".git")
        };
        let folder = RelPath::new(&slashed).filter(|folder| !folder.is_empty() && is_plain(folder));
        folder.ok_or_else(|| {
            let message = format!("`{written}` is not a folder inside the root and outside `.git`");
            self.error_at(
                keys,
                message,
                "give a plain relative path with no globs, such as `.agents/skills`",
            )
        })
    }

    /// An error at the deepest of `keys` that the file has.
    pub(crate) fn error_at(
        &self,
        keys: &[&str],
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> Error {
        self.at(keys, Diagnostic::new(&rules::INVALID_CONFIG, FILE_NAME, message).help(help)).into()
    }

    pub(crate) fn at(&self, keys: &[&str], diagnostic: Diagnostic) -> Diagnostic {
        diagnostic.at(self.span(keys).map(|span| Region::new(&self.text, span)).as_ref())
    }

    fn span(&self, keys: &[&str]) -> Option<Range<usize>> {
        let document = DeTable::parse(&self.text).ok()?;
        let mut table = Some(document.get_ref());
        let spans = keys.iter().map_while(|wanted| {
            let (key, value) = table?.iter().find(|(key, _)| key.get_ref() == wanted)?;
            table = value.get_ref().as_table();
            Some(key.span())
        });
        spans.last()
    }
}

/// An error's message quotes keys and values, and a link can make any file the config.
pub(crate) fn without_quotes_if_linked(root: &Path, mut error: Error) -> Error {
    if !may_quote(root, &root.join(FILE_NAME)) {
        error.message = "the file that this link leads to is not a valid config".into();
        error.help = Some("to see what is wrong, replace the link with a copy".into());
    }
    error
}

fn syntax_error(source: &str, error: &toml::de::Error) -> Diagnostic {
    let region = error.span().map(|span| Region::new(source, span));
    let report = |message: String| {
        Diagnostic::new(&rules::INVALID_CONFIG, FILE_NAME, message).at(region.as_ref())
    };
    match error.span().and_then(|span| unknown::name_at(source, &span)) {
        Some(unknown) => report(unknown.message).help(unknown.help),
        None => report(error.message().replace("expected i32", "expected a whole number")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_has_its_place_and_a_next_step() {
        for (text, expected) in [
            ("\nexclued = []", "skills.toml:2:1: unknown key `exclued`; did you mean `exclude`?"),
            (
                "[lint]\nlimit = \"of\"",
                "skills.toml:2:9: unknown variant `of`; did you mean `off`?",
            ),
            ("[output]\ndir = \"a/../..\"", "skills.toml:2:1: `a/../..` is not a folder inside"),
            ("[output]\ndir = \".\"", "skills.toml:2:1: `.` is not a folder inside"),
            ("[scanners.seeds]\npriority = \"high\"", "skills.toml:2:12: invalid type"),
        ] {
            let message = Config::parse(text).unwrap_err().to_string();
            assert!(message.starts_with(expected), "{message}");
        }
    }

    #[test]
    fn any_text_gives_a_config_or_an_error_inside_that_text() {
        let pieces = [
            "[output]\n",
            "[scanners.é]\n",
            "[lint]\n",
            "[run]\n",
            "dir",
            "locations",
            "command",
            " = ",
            "\"",
            "'é'",
            "[",
            "]",
            "\"..\"",
            "1979-05-27",
            "\n",
            "\r",
            "{",
            "}",
            ".",
            "#",
        ];
        let mut random = fastrand::Rng::with_seed(2);
        for _ in 0..20_000 {
            let text: String =
                (0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            match Config::parse(&text) {
                Ok(config) => assert!(!config.output_dir.split('/').any(|part| part == "..")),
                Err(error) => {
                    assert!(error.span.is_none_or(|span| text.get(span).is_some()), "{text}")
                }
            }
        }
    }
}
