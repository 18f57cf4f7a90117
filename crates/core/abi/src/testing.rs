//! A test harness: files in, skills and diagnostics out.
//!
//! Calls cross the same boundary as a real host's. The files live in memory, so there are no
//! ignore rules, links or merge.

use std::collections::{BTreeMap, BTreeSet};

use abi_stable::std_types::{RArc, RResult, RStr, RString, RVec};
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::{
    Configure, Diagnostic, Entry, EntryKind, Factory, Globs, Host, HostError, Location, Report,
    Services, Skill, Source, SourceParts, Want, decode, path, position,
};

/// A tree of files and a scanner's options.
#[derive(Debug, Default)]
pub struct Fixture {
    files: BTreeMap<String, RArc<RVec<u8>>>,
    options: Map<String, Value>,
    want: Want,
}

/// What a scanner found in a [`Fixture`].
#[derive(Debug, Default, PartialEq)]
pub struct Found {
    /// Each skill by its full id: `description`, `name`, `content` and every detail, such as
    /// `input` or `http`.
    pub skills: BTreeMap<String, Value>,
    /// The diagnostics, in the order of their files.
    pub diagnostics: Vec<Finding>,
}

/// A diagnostic with its file and line resolved.
#[derive(Debug, PartialEq)]
pub struct Finding {
    /// The rule's name.
    pub rule: &'static str,
    /// The file.
    pub path: String,
    /// The line, if there is a span.
    pub line: Option<u32>,
    /// What is wrong.
    pub message: String,
    /// The file's text after the fix, if one is offered.
    pub fixed: Option<String>,
}

impl Fixture {
    /// An empty tree.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a file.
    pub fn file(mut self, path: &str, contents: impl AsRef<[u8]>) -> Self {
        self.files.insert(path.to_owned(), RArc::new(contents.as_ref().into()));
        self
    }

    /// Sets an option, as `skills.toml` would.
    pub fn option(mut self, key: &str, value: impl Serialize) -> Self {
        self.options.insert(key.to_owned(), json!(value));
        self
    }

    /// Asks for more than the index.
    pub fn want(self, want: Want) -> Self {
        Self { want, ..self }
    }

    /// Scans every file that matches the scanner's globs.
    ///
    /// # Panics
    ///
    /// If the scanner panics, refuses its options, or reports an id twice.
    pub fn scan<S: Configure>(&self) -> Found {
        let factory = Factory::of::<S>();
        let descriptor = (factory.describe)().unwrap();
        for key in self.options.keys() {
            assert!(descriptor.options.iter().any(|name| name == key), "undeclared option `{key}`");
        }
        let globs = Globs::for_paths(descriptor.globs.iter().map(RString::as_str)).unwrap();
        let scanner = (factory.build)(json!(self.options).to_string().as_str().into()).unwrap();
        let mut found = Found::default();
        for (file, bytes) in self.files.iter().filter(|(file, _)| globs.matches(file)) {
            let is_package =
                |folder: &&str| self.files.contains_key(&path::child(folder, "package.json"));
            let package = path::ancestors(path::parent(file)).find(is_package).unwrap_or_default();
            let source = Source::new(SourceParts {
                path: file,
                real_path: file,
                bytes,
                location: Location::of(file, &[]),
                package,
                want: self.want,
                details: "{}",
            });
            let mut report = Report::default();
            scanner.scan(&source, &Host::new(self), &mut report);
            for skill in &report.skills {
                found.add(skill, source.scope());
            }
            found.diagnostics.extend(report.diagnostics.iter().map(|one| self.finding(file, one)));
        }
        assert_eq!((factory.destroy)(scanner).into_option(), None, "the scanner panicked in Drop");
        found
    }

    fn finding(&self, scanned: &str, diagnostic: &Diagnostic) -> Finding {
        assert_ne!(diagnostic.rule.name, crate::export::PANICKED.name, "{}", diagnostic.message);
        let path = diagnostic.path.as_ref().map_or(scanned, RString::as_str);
        let text = self.files.get(path).and_then(|bytes| decode(bytes)).unwrap_or_default();
        let fixed = (!diagnostic.fix.is_empty()).then(|| {
            diagnostic.fix.iter().rev().fold(text.to_string(), |mut text, edit| {
                text.replace_range(edit.start..edit.end, &edit.text);
                text
            })
        });
        Finding {
            rule: diagnostic.rule.name.as_str(),
            path: path.to_owned(),
            line: diagnostic.span.map(|[start, _]| position(&text, start).0).into(),
            message: diagnostic.message.to_string(),
            fixed,
        }
    }
}

impl Found {
    /// The full ids, sorted.
    pub fn ids(&self) -> Vec<&str> {
        self.skills.keys().map(String::as_str).collect()
    }

    /// The rule of each diagnostic.
    pub fn rules(&self) -> Vec<&str> {
        self.diagnostics.iter().map(|finding| finding.rule).collect()
    }

    /// One skill.
    ///
    /// # Panics
    ///
    /// If there is none with this id.
    pub fn skill(&self, id: &str) -> &Value {
        self.skills.get(id).unwrap_or_else(|| panic!("no skill `{id}` in {self:#?}"))
    }

    fn add(&mut self, skill: &Skill, default_scope: &str) {
        let mut fields: Value = serde_json::from_str(&skill.details).unwrap_or(json!({}));
        fields["description"] = skill.description.as_str().into();
        fields["name"] = json!(skill.name);
        fields["content"] = json!(skill.content);
        let scope = skill.scope.as_ref().map_or(default_scope, RString::as_str);
        let id = path::qualify(scope, &skill.id);
        assert!(self.skills.insert(id.clone(), fields).is_none(), "`{id}` was reported twice");
    }
}

impl Services for Fixture {
    fn read(&self, path: RStr<'_>) -> RResult<RArc<RVec<u8>>, HostError> {
        if let Some(real) = path.as_str().strip_prefix(crate::question::REAL_PATH) {
            return RResult::ROk(RArc::new(real.as_bytes().into()));
        }
        self.files.get(path.as_str()).cloned().ok_or(HostError::NotFound).into()
    }

    fn kind(&self, path: RStr<'_>) -> RResult<EntryKind, HostError> {
        self.read(path)
            .map(|_| EntryKind::File)
            .or_else(|_| self.list(path).map(|_| EntryKind::Folder))
    }

    fn list(&self, folder: RStr<'_>) -> RResult<RArc<RVec<Entry>>, HostError> {
        let below = self.files.keys().filter_map(|file| path::strip(file, &folder));
        let entries: BTreeSet<_> = below
            .filter(|rest| !rest.is_empty())
            .map(|rest| match rest.split_once('/') {
                Some((name, _)) => Entry { name: name.into(), kind: EntryKind::Folder },
                None => Entry { name: rest.into(), kind: EntryKind::File },
            })
            .collect();
        if entries.is_empty() {
            return RResult::RErr(HostError::NotFound);
        }
        RResult::ROk(RArc::new(entries.into_iter().collect()))
    }

    fn packages(&self) -> RArc<RVec<RString>> {
        let folders = self.files.keys().filter_map(|file| path::above(file, "package.json"));
        RArc::new(folders.map(RString::from).collect::<BTreeSet<_>>().into_iter().collect())
    }
}
