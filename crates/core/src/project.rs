//! A root with its config and scanners, and the ways to scan it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillmap_abi::{Effect, Factory, Rule, Severity, Want};

use crate::config::{self, Config, Level};
use crate::dispatch::Dispatch;
use crate::plugin::Trust;
use crate::registry::{self, Registered};
use crate::walk::{self, Focus, Tree, Walker};
use crate::{Diagnostic, Index, Memory, Origin, Skill, disk, linked, lint, merge, rules, text};

/// The nearest folder upward with a `skills.toml`, looking no higher than the git root; else the
/// git root; else `working_folder`.
pub fn find_root(working_folder: &Path) -> &Path {
    let is_root =
        |folder: &&Path| folder.join(config::FILE_NAME).exists() || folder.join(".git").exists();
    working_folder.ancestors().find(is_root).unwrap_or(working_folder)
}

/// A folder of skills besides the project's tree.
#[derive(Clone, Debug)]
pub struct SkillDir {
    /// The folder, which is a location of the root scope. A missing one is skipped.
    pub path: PathBuf,
    /// Its rank against other folders.
    pub origin: Origin,
}

/// What agents see besides the project view.
#[derive(Clone, Debug, Default)]
pub struct AgentView {
    /// The working folder, relative to the root.
    pub working_folder: String,
    /// More folders, in rank order within each origin.
    pub dirs: Vec<SkillDir>,
}

/// What to scan, and how closely.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `None` gives the project view, which depends on the tree alone.
    pub agent: Option<AgentView>,
    /// How much is wanted of each file.
    pub want: Want,
    /// The part of the tree that matters.
    pub focus: Option<Focus>,
    /// Whether to fill in [`Index::usage`].
    pub measure: bool,
}

/// A tree that is ready to scan.
pub struct Project {
    /// Absolute, with links resolved.
    pub root: PathBuf,
    /// Its `skills.toml`.
    pub config: Config,
    /// The bundled scanners, then the plugins.
    pub scanners: Vec<Registered>,
    /// False if only the folders of an [`AgentView`] are scanned.
    has_tree: bool,
}

impl Project {
    /// Reads the config and builds the scanners. A plugin that fails to load is no error here:
    /// each scan reports it.
    pub fn open(root: &Path, bundled: &[Factory], trust: &Trust) -> Result<Self, config::Error> {
        let root = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        let config = Config::load(&root)?;
        let scanners = registry::register(&root, &config, bundled, trust)?;
        let project = Self { root, config, scanners, has_tree: true };
        project.check_lint_table()?;
        Ok(project)
    }

    /// A project with no tree and no config, for scanning loose folders.
    pub fn empty(bundled: &[Factory]) -> Self {
        let (root, config) = (PathBuf::new(), Config::default());
        let scanners = registry::register(&root, &config, bundled, &Trust::Nothing);
        Self { root, config, scanners: scanners.expect("the defaults are valid"), has_tree: false }
    }

    /// The project with every rule at its default level, so that no reason goes unsaid.
    pub fn without_lint_levels(mut self) -> Self {
        self.config.lint.clear();
        self
    }

    /// Walks, scans and merges.
    pub fn scan(&self, request: &Request) -> Index {
        self.scan_part(request, None, request.focus.as_ref())
    }

    /// Like [`scan`](Self::scan), reading only what `memory` does not hold. Every request that
    /// shares a memory must want the same.
    pub fn rescan(&self, request: &Request, memory: &mut Memory) -> Index {
        let index = self.scan_part(request, Some(memory), request.focus.as_ref());
        memory.settle(!index.is_complete());
        index
    }

    /// Walks only `part`, and starts over without one if a link may join it to the rest of the tree.
    /// Only a whole walk can tell which id a linked skill has.
    fn scan_part(&self, request: &Request, memory: Option<&Memory>, part: Option<&Focus>) -> Index {
        let trees = self.trees(request, memory).into_iter();
        let walkers: Vec<_> =
            trees.map(|tree| Walker::new(self, tree, request, memory).within(part)).collect();
        let (found, hosts) = walk::walk(&walkers);
        let pruned = walkers.iter().find(|walker| walker.is_pruned());
        if pruned.is_some_and(Walker::has_link_out_of_part) {
            return self.scan_part(request, memory, None);
        }
        let mut dispatch = Dispatch::start(self, request, memory);
        let mut index = dispatch.scan_all(&hosts, found.candidates);
        index.diagnostics.extend(found.diagnostics);
        index.diagnostics.extend(dispatch.finish());
        if pruned.and(part).is_some_and(|part| part.keeps_one_without_location(&index.skills)) {
            return self.scan_part(request, memory, None);
        }
        let links =
            walkers.first().map(|walker| std::mem::take(&mut *walker.links())).unwrap_or_default();
        linked::note_links(&mut index.skills, &links, &self.config);
        merge::merge(&mut index);
        if request.want == Want::Lint {
            lint::across_skills(&mut index);
        }
        if let Some(focus) = &request.focus {
            let linked = links.iter().filter(|(link, _)| focus.keeps_link(link, &self.config));
            index.narrow(
                focus,
                &linked.map(|(_, target)| disk::under(&self.root, target)).collect(),
            );
        }
        self.grade(&mut index.diagnostics);
        index
    }

    fn trees(&self, request: &Request, memory: Option<&Memory>) -> Vec<Arc<Tree>> {
        let dirs = request.agent.iter().flat_map(|agent| &agent.dirs);
        let outer = dirs.enumerate().filter_map(|(order, dir)| {
            memory.inspect(|memory| memory.wait_for(dir.path.clone()));
            let base = dunce::canonicalize(&dir.path).ok().filter(|base| base.is_dir())?;
            Some(Tree::outer(self.label(&base), base, dir.origin, order))
        });
        let own = self.has_tree.then(|| Tree::project(self.root.clone()));
        own.into_iter().chain(outer).map(Arc::new).collect()
    }

    /// `skill` with its content, read again from its file.
    pub fn with_content(&self, skill: &Skill) -> Result<Arc<Skill>, Box<Diagnostic>> {
        let request = Request { want: Want::Content, ..Request::default() };
        let walker = Walker::new(self, skill.source.tree.clone(), &request, None);
        let mut dispatch = Dispatch::start(self, &request, None);
        let scanned = dispatch
            .scan(&[crate::host::Host::new(&walker, None)], std::slice::from_ref(&skill.source));
        dispatch.finish();
        let same = scanned
            .skills
            .into_iter()
            .find(|new| new.id() == skill.id() && new.scanner == skill.scanner);
        same.ok_or_else(|| {
            let cause =
                scanned.diagnostics.into_iter().min_by_key(|diagnostic| diagnostic.severity);
            let changed = || {
                Diagnostic::new(
                    &rules::UNREADABLE_FILE,
                    skill.from(),
                    "the file has changed since the scan",
                )
            };
            cause.unwrap_or_else(changed).into()
        })
    }

    /// An absolute path as users see it: relative to the root if it lies there.
    pub fn label(&self, path: &Path) -> String {
        let inside = self.has_tree.then(|| disk::relative(&self.root, path)).flatten();
        inside.unwrap_or_else(|| path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// Every rule that a scan of this project can report, once each.
    pub fn rules(&self) -> Vec<&'static Rule> {
        let declared = self.scanners.iter().flat_map(|scanner| &scanner.rules);
        let mut all: Vec<_> = rules::ALL.iter().chain(declared).copied().collect();
        all.sort_by_key(|rule| rule.name);
        all.dedup_by_key(|rule| rule.name);
        all
    }

    fn check_lint_table(&self) -> Result<(), config::Error> {
        // A plugin that did not load has not told us its rules.
        let knows_all = self
            .scanners
            .iter()
            .all(|scanner| scanner.is_active() || scanner.provider == crate::Provider::Bundled);
        for key in self.config.lint.keys() {
            let all = self.rules();
            let named: Vec<_> =
                all.iter().filter(|rule| rule.name == **key || rule.code.as_str() == key).collect();
            if named.is_empty() && knows_all {
                let near = text::near(key, all.iter().map(|rule| rule.name.as_str()));
                let help =
                    near.first().map_or("`skillmap explain` lists the rules".into(), |name| {
                        format!("did you mean `{name}`?")
                    });
                return Err(self.config.fault(
                    &["lint", key],
                    format!("unknown rule `{key}`"),
                    help,
                ));
            }
            if !named.is_empty() && named.iter().all(|rule| is_fixed(rule)) {
                let message = format!("`{key}` stops `generate`, so its level cannot be changed");
                return Err(self.config.fault(&["lint", key], message, "remove the line"));
            }
        }
        Ok(())
    }

    /// Applies `[lint]`, then sorts and drops repeats.
    pub fn grade(&self, diagnostics: &mut Vec<Diagnostic>) {
        let levels = &self.config.lint;
        diagnostics.retain_mut(|diagnostic| {
            let rule = diagnostic.rule;
            let level = levels.get(rule.name.as_str()).or_else(|| levels.get(rule.code.as_str()));
            match level.filter(|_| !is_fixed(rule)) {
                Some(Level::Off) => return false,
                Some(Level::Warn) => diagnostic.severity = Severity::Warning,
                Some(Level::Error) => diagnostic.severity = Severity::Error,
                None => {}
            }
            true
        });
        rayon::slice::ParallelSliceMut::par_sort_unstable_by(
            &mut diagnostics[..],
            Diagnostic::order,
        );
        diagnostics.dedup_by(|a, b| a.order(b).is_eq());
    }
}

fn is_fixed(rule: &Rule) -> bool {
    rule.effect == Effect::Incomplete || rule.name == rules::DUPLICATE_ID.name
}
