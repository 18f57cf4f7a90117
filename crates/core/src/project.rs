//! A root with its config and scanners, and the ways to scan it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use skillmap_abi::{Effect, Factory, Rule, Severity, Want};

use crate::config::{self, Config, Level};
use crate::dispatch::Dispatch;
use crate::fs::ignores::{FindGlobalIgnore, Ignores, Sources};
use crate::plugin::Trust;
use crate::registry::{self, Registered};
use crate::walk::{self, Focus, Tree, Walker};
use crate::{
    Diagnostic, Index, Memory, Origin, Skill, disk, linked, lint, lint_files, merge, output, rules,
    text,
};

/// The nearest folder upward with a `skills.toml` or a `.git`, or else `working_folder`.
///
/// A dotfiles repository in `home` is not the root of a project that it ignores.
pub fn find_root<'a>(
    working_folder: &'a Path,
    home: Option<&Path>,
    global_ignore: Option<FindGlobalIgnore>,
) -> &'a Path {
    let is_root =
        |folder: &&Path| folder.join(config::FILE_NAME).exists() || folder.join(".git").exists();
    let Some(root) = working_folder.ancestors().find(is_root) else { return working_folder };
    let sources = Sources { tree: None, global: global_ignore };
    let is_disowned = Some(root) == home
        && Ignores::above(working_folder, sources).is_ok_and(|ignores| ignores.disowns_base());
    if is_disowned { working_folder } else { root }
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
    /// Finds the user's global ignore file. It withholds resources and never changes a manifest.
    pub global_ignore: Option<FindGlobalIgnore>,
    /// False if only the folders of an [`AgentView`] are scanned.
    has_tree: bool,
}

impl Project {
    /// Reads the config and builds the scanners. A plugin that fails to load is no error here:
    /// each scan reports it.
    pub fn open(root: &Path, bundled: &[Factory], trust: &Trust) -> Result<Self, config::Error> {
        let root = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        let config = Config::load(&root)?;
        let scanners = registry::register(&root, &config, bundled, trust)
            .map_err(|fault| config::without_quotes_if_linked(&root, fault))?;
        let project = Self { root, config, scanners, global_ignore: None, has_tree: true };
        project
            .check_lint_table()
            .map_err(|fault| config::without_quotes_if_linked(&project.root, fault))?;
        Ok(project)
    }

    /// A project with no tree and no config, for scanning loose folders.
    pub fn empty(bundled: &[Factory]) -> Self {
        let (root, config) = (PathBuf::new(), Config::default());
        let scanners = registry::register(&root, &config, bundled, &Trust::Nothing);
        let scanners = scanners.expect("the defaults are valid");
        Self { root, config, scanners, global_ignore: None, has_tree: false }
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
        memory.depend_on(&self.root.join(config::FILE_NAME));
        let index = self.scan_part(request, Some(memory), request.focus.as_ref());
        memory.settle();
        index
    }

    /// Walks only `part`, and starts over without one if a link may join it to the rest of the tree.
    /// Only a whole walk can tell which id a linked skill has.
    fn scan_part(&self, request: &Request, memory: Option<&Memory>, part: Option<&Focus>) -> Index {
        let (trees, unreadable) = self.trees(request, memory);
        let trees = trees.into_iter();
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
        index.diagnostics.extend(unreadable);
        index.diagnostics.extend(dispatch.finish());
        if pruned.and(part).is_some_and(|part| part.keeps_one_without_location(&index.skills)) {
            return self.scan_part(request, memory, None);
        }
        let links =
            walkers.first().map(|walker| std::mem::take(&mut *walker.links())).unwrap_or_default();
        linked::note_links(&mut index.skills, &links, &self.config);
        merge::merge(&mut index);
        if request.agent.is_none()
            && let Some(repository) = walkers.first().and_then(Walker::partial_repository)
        {
            output::keep_absent_skills(self, repository, &mut index);
        }
        index.diagnostics.extend(walkers.iter().flat_map(Walker::unreadable_indexes));
        if request.want == Want::Lint {
            lint::across_skills(&mut index);
            let mut found = lint_files::withheld_resources(self, &index.skills);
            found.extend(lint_files::ignored_by_user(self, &index.skills));
            index.diagnostics.extend(found);
            crate::fix::withdraw_from_read_only(&self.root, &mut index.diagnostics);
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

    /// The trees to walk, and a diagnostic for each folder that exists and cannot be reached.
    fn trees(
        &self,
        request: &Request,
        memory: Option<&Memory>,
    ) -> (Vec<Arc<Tree>>, Vec<Diagnostic>) {
        let (mut trees, mut unreadable) = (Vec::new(), Vec::new());
        if self.has_tree {
            trees.push(Tree::project(self.root.clone()).into());
        }
        for (order, dir) in request.agent.iter().flat_map(|agent| &agent.dirs).enumerate() {
            if let Some(memory) = memory {
                memory.depend_on(&dir.path);
            }
            let report = |rule, message| Diagnostic::new(rule, self.label(&dir.path), message);
            match dunce::canonicalize(&dir.path) {
                Ok(base) if base.is_dir() => {
                    trees.push(Tree::outer(self.label(&base), base, dir.origin, order).into());
                }
                Err(error) if dir.path.is_symlink() => {
                    let message = format!("the link leads nowhere: {error}");
                    unreadable
                        .push(report(&rules::DANGLING_LINK, message).help("fix or delete it"));
                }
                Err(error) if !disk::is_absent(&error) => {
                    let message = format!("cannot reach the folder: {error}");
                    let help = "fix the permissions of the folders above it";
                    unreadable.push(report(&rules::UNREACHABLE_FOLDER, message).help(help));
                }
                Ok(_) | Err(_) => {}
            }
        }
        (trees, unreadable)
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
        disk::label(&self.root, path)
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
