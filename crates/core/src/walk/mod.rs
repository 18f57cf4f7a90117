//! The one walk that all scanners share. It finds the files that some scanner wants, and reads
//! none of them.

mod focus;
mod folder;
mod hidden;
mod links;
mod listing;
mod probe;
mod tree;

use std::io;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, OnceLock};

use rayon::Scope;
use skillmap_abi::{Location, path};

pub use self::focus::Focus;
use self::focus::Pruning;
use self::folder::{Barrier, Folder, is_never_entered};
use self::listing::Entry;
pub(crate) use self::listing::Listing;
pub(crate) use self::probe::{Miss, Probe, Reached};
pub(crate) use self::tree::{Beside, LocationRank, SourceFile, Tree};
use crate::disk::{Anchor, FileKind};
use crate::fs::git::Repository;
use crate::fs::ignores::{Hit, Ignores};
use crate::host::Host;
use crate::{Diagnostic, Memory, Project, Request, config, rules};

/// The walk of one tree.
pub(crate) struct Walker<'a> {
    pub(crate) project: &'a Project,
    pub(crate) tree: Arc<Tree>,
    /// The working folder, in the agent view.
    agent_folder: Option<&'a str>,
    pruning: Option<Pruning<'a>>,
    pub(crate) memory: Option<&'a Memory>,
    /// Each link that was followed to somewhere in the tree, and that place.
    links: Mutex<Vec<(String, String)>>,
    /// Each repository that was entered.
    repositories: Mutex<Vec<Arc<Repository>>>,
    partial_repository: OnceLock<Option<Repository>>,
}

/// What a walk came upon, in no order.
#[derive(Default)]
pub(crate) struct Found {
    pub(crate) candidates: Vec<Arc<SourceFile>>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    packages: Vec<String>,
    links: Vec<links::Pending>,
    /// The folders in locations that the walk entered by their real paths.
    located: Vec<String>,
}

impl Found {
    fn absorb(&mut self, other: &mut Self) {
        self.candidates.append(&mut other.candidates);
        self.diagnostics.append(&mut other.diagnostics);
        self.packages.append(&mut other.packages);
        self.links.append(&mut other.links);
        self.located.append(&mut other.located);
    }
}

/// An entry that the walk goes on to.
struct Step {
    path: String,
    /// Whether a scanner wants a file at this path.
    is_wanted: bool,
    /// The ignore rules for its inside, if they differ from its parent's.
    ignores: Option<Ignores>,
    /// Stands in for its parent if git ignores the entry and agents see it even so.
    installed_parent: Option<Folder>,
}

/// What the tasks of one descent have in common.
#[derive(Default)]
struct Shared {
    found: Mutex<Found>,
    /// The tasks that no thread has taken yet.
    waiting: AtomicUsize,
}

/// Walks each tree, and keeps one candidate for each real file. Gives a host for each tree.
pub(crate) fn walk<'a>(walkers: &'a [Walker<'a>]) -> (Found, Vec<Host<'a>>) {
    let mut all = Found::default();
    let mut hosts = Vec::new();
    for walker in walkers {
        let mut found = walker.descend(vec![Folder::top(&walker.tree)]);
        let packages = std::mem::take(&mut found.packages);
        let host = Host::new(walker, walker.pruning.is_none().then_some(packages));
        links::follow(walker, &host.probe, &mut found);
        all.absorb(&mut found);
        hosts.push(host);
    }
    if let Some(walker) = walkers.first() {
        links::keep_one_per_real_file(&mut all.candidates, &walker.project.config);
    }
    (all, hosts)
}

impl<'a> Walker<'a> {
    pub(crate) fn new(
        project: &'a Project,
        tree: Arc<Tree>,
        request: &'a Request,
        memory: Option<&'a Memory>,
    ) -> Self {
        Self {
            project,
            tree,
            agent_folder: request.agent.as_ref().map(|agent| agent.working_folder.as_str()),
            pruning: None,
            memory,
            links: Mutex::default(),
            repositories: Mutex::default(),
            partial_repository: OnceLock::new(),
        }
    }

    /// The same walk, entering no more of the project than `part` needs.
    pub(crate) fn within(self, part: Option<&'a Focus>) -> Self {
        let part = part.filter(|_| self.tree.is_project());
        Self { pruning: part.and_then(|part| Pruning::new(part, self.project)), ..self }
    }

    pub(crate) fn is_pruned(&self) -> bool {
        self.pruning.is_some()
    }

    pub(crate) fn has_link_out_of_part(&self) -> bool {
        let is_outside =
            |target: &str| self.pruning.as_ref().is_some_and(|part| !part.enters(target));
        self.links().iter().any(|(_, target)| is_outside(target))
    }

    /// The folders with a `package.json`, for a host whose own walk was pruned.
    pub(crate) fn all_packages(&self) -> Vec<String> {
        let request = Request::default();
        let whole = Walker::new(self.project, self.tree.clone(), &request, self.memory);
        whole.descend(vec![Folder::top(&self.tree)]).packages
    }

    pub(crate) fn links(&self) -> std::sync::MutexGuard<'_, Vec<(String, String)>> {
        self.links.lock().expect("no panic under the lock")
    }

    fn note_link(&self, link: String, real: String) {
        if self.tree.is_project() {
            self.links().push((link, real));
        }
    }

    fn note_repository(&self, repository: &Arc<Repository>) {
        if let Some(memory) = self.memory {
            repository.files().for_each(|file| memory.depend_on_rules(&file));
        }
        self.repositories.lock().expect("no panic under the lock").push(repository.clone());
    }

    /// Has a rescan follow any change to `file`, which holds ignore rules and lies in no listing.
    fn depend_on(&self, file: impl FnOnce() -> PathBuf) {
        if let Some(memory) = self.memory {
            memory.depend_on_rules(&file());
        }
    }

    /// The innermost repository around the project's root, if it may lack some of its files.
    pub(crate) fn partial_repository(&self) -> Option<&Repository> {
        let find = || Repository::around(&self.tree.base).filter(Repository::may_be_partial);
        self.partial_repository.get_or_init(|| self.tree.is_project().then(find)?).as_ref()
    }

    /// A diagnostic for each git index that was needed and could not be read.
    pub(crate) fn unreadable_indexes(&self) -> Vec<Diagnostic> {
        let repositories = self.repositories.lock().expect("no panic under the lock");
        let all = repositories.iter().map(|repository| &**repository);
        let partial = self.partial_repository.get().and_then(Option::as_ref);
        let report = |(file, error): (&PathBuf, &str)| {
            let message = format!("cannot read git's index, which says what is tracked: {error}");
            Diagnostic::new(&rules::UNREADABLE_FILE, self.project.label(file), message)
                .help("see what `git status` says")
        };
        all.chain(partial).filter_map(|repository| repository.index.failure()).map(report).collect()
    }

    /// Walks from `tops`, collecting links without following them.
    fn descend(&self, tops: Vec<Folder>) -> Found {
        let shared = Shared::default();
        rayon::scope(|scope| self.visit_all(scope, tops, &shared));
        shared.found.into_inner().expect("no panic under the lock")
    }

    /// Works through a stack of folders, and gives half away whenever no task is waiting. A task
    /// for each folder would have the threads queue up on the scope's counter.
    fn visit_all<'s>(&'s self, scope: &Scope<'s>, mut stack: Vec<Folder>, shared: &'s Shared) {
        let (mut found, mut anchor) = (Found::default(), Anchor::default());
        while let Some(folder) = stack.pop() {
            self.visit(&mut anchor, folder, &mut stack, &mut found);
            if stack.len() > 1 && shared.waiting.load(Relaxed) + 1 < rayon::current_num_threads() {
                let nearer_the_top = stack.drain(..stack.len() / 2).collect();
                shared.waiting.fetch_add(1, Relaxed);
                scope.spawn(move |scope| {
                    shared.waiting.fetch_sub(1, Relaxed);
                    self.visit_all(scope, nearer_the_top, shared);
                });
            }
        }
        shared.found.lock().expect("no panic under the lock").absorb(&mut found);
    }

    fn visit(
        &self,
        anchor: &mut Anchor,
        mut folder: Folder,
        stack: &mut Vec<Folder>,
        found: &mut Found,
    ) {
        let listing = match self.enter(anchor, &mut folder) {
            Ok(listing) => listing,
            Err(error) => return found.diagnostics.push(self.unreadable(&folder, &error)),
        };
        if listing.foreign.is_some() && !folder.path.is_empty() {
            return;
        }
        if folder.in_stray_clone && self.agent_folder.is_none() {
            return found.diagnostics.extend(self.stray_clone(&folder));
        }
        if listing.has_package && folder.is_plain() {
            found.packages.push(folder.path.clone());
        }
        if listing.has_config {
            found.diagnostics.extend(self.nested_config(&folder));
        }
        for entry in &listing.entries {
            let Some(step) = self.consider(&folder, entry, &mut found.diagnostics) else {
                continue;
            };
            let parent = step.installed_parent.as_ref().unwrap_or(&folder);
            match entry.kind {
                FileKind::File => {
                    let file = self.candidate(parent, step.path, Beside::of(&listing));
                    found.candidates.push(file.into());
                }
                FileKind::Folder => stack.push(self.child(parent, step.path, step.ignores)),
                FileKind::Link => {
                    let beside =
                        if step.is_wanted { Beside::of(&listing) } else { Beside::default() };
                    found.links.push(links::Pending {
                        parent: parent.clone(),
                        path: step.path,
                        beside,
                    });
                }
                FileKind::Special => {}
            }
        }
        if folder.in_location && folder.is_plain() {
            found.located.push(folder.path);
        }
    }

    fn unreadable(&self, folder: &Folder, error: &io::Error) -> Diagnostic {
        if let Some(memory) = self.memory {
            memory.depend_on_contents(&folder.disk_path(&self.tree));
        }
        if error.kind() == io::ErrorKind::FileTooLarge {
            let report = self.report(&rules::LARGE_IGNORE_FILE, &folder.path, error.to_string());
            return report.help("make that file smaller");
        }
        let message = format!("cannot list the folder: {error}");
        let help = if self.tree.is_project() {
            "fix its permissions, or add it to `exclude` in skills.toml"
        } else {
            "fix its permissions"
        };
        self.report(&rules::UNREADABLE_FOLDER, &folder.path, message).help(help)
    }

    fn nested_config(&self, folder: &Folder) -> Option<Diagnostic> {
        if folder.path.is_empty() || !folder.is_plain() || !self.tree.is_project() {
            return None;
        }
        let file = path::child(&folder.path, config::FILE_NAME);
        self.pass(folder, &file, false).ok()?;
        let message = "only the root's skills.toml is applied";
        let help = "move its settings to the root's, and delete it";
        Some(self.report(&rules::NESTED_CONFIG, &file, message).help(help))
    }

    /// Decides whether the walk goes on to `entry`, and reports any skill that is lost if not.
    fn consider(
        &self,
        folder: &Folder,
        entry: &Entry,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Step> {
        let path = path::child(&folder.path, &entry.name);
        let is_wanted = entry.may_match && self.wants(&path);
        if !is_wanted && !self.may_lead_to_skills(folder, entry, &path) {
            return None;
        }
        // Of an ignored dot-folder such as `.claude`, only the location is walked.
        if folder.agents_only && !folder.in_location && self.location_at(&path).is_none() {
            return None;
        }
        let mut step = Step { path, is_wanted, ignores: None, installed_parent: None };
        match self.pass(folder, &step.path, entry.kind == FileKind::Folder) {
            Ok(ignores) => step.ignores = ignores,
            Err(Barrier::Ignored(hit)) if self.is_installed(folder, &step.path, &hit) => {
                // The project view has no working folder, and no installed skills.
                self.agent_folder?;
                step.installed_parent = Some(folder.for_agents_only());
            }
            Err(Barrier::Ignored(hit)) => {
                diagnostics.extend(self.ignored_skill(folder, &step, &hit));
                return None;
            }
            Err(Barrier::Output) => {
                diagnostics.extend(self.strays_in_output(&step.path));
                return None;
            }
            Err(Barrier::BuiltIn | Barrier::Excluded(_)) => return None,
        }
        if !entry.is_utf8 {
            let message = "the name is not UTF-8, so it was not read";
            diagnostics
                .push(self.report(&rules::NON_UTF8_PATH, &step.path, message).help("rename it"));
            return None;
        }
        if is_wanted && matches!(entry.kind, FileKind::Folder | FileKind::Special) {
            diagnostics.push(self.not_a_file(&step.path));
        }
        Some(step)
    }

    fn may_lead_to_skills(&self, folder: &Folder, entry: &Entry, path: &str) -> bool {
        matches!(entry.kind, FileKind::Folder | FileKind::Link)
            && folder.reason_to_skip(&entry.name).is_none()
            && self.pruning.as_ref().is_none_or(|pruning| pruning.enters(path))
    }

    fn ignored_skill(&self, folder: &Folder, step: &Step, hit: &Hit) -> Option<Diagnostic> {
        if !folder.in_location || !(step.is_wanted || self.holds_skill(folder, &step.path)) {
            return None;
        }
        let message = format!("ignored by {}", hit.describe(&self.project.root));
        let help = if hit.is_inherited {
            "to keep it, add it with `git add -f`".to_owned()
        } else {
            let file = if hit.is_from_git() { ".gitignore" } else { ".ignore file" };
            format!("to keep it, add `!{}` to a {file} beside it", path::file_name(&step.path))
        };
        Some(self.report(&rules::IGNORED_SKILL, &step.path, message).help(help))
    }

    fn location_at<'p>(&self, folder: &'p str) -> Option<Location<'p>> {
        Location::at(folder, &self.project.config.locations)
    }

    fn wants(&self, file: &str) -> bool {
        let file = self.tree.glob_path(file);
        self.project.scanners.iter().any(|scanner| scanner.wants(&file))
    }

    fn candidate(&self, folder: &Folder, path: String, beside: Beside) -> SourceFile {
        SourceFile {
            tree: self.tree.clone(),
            target: folder.linked_path(&path),
            path,
            package: folder.package,
            agents_only: folder.agents_only || folder.in_stray_clone,
            beside,
        }
    }

    fn not_a_file(&self, path: &str) -> Diagnostic {
        self.report(&rules::NOT_A_FILE, path, "this is not a regular file")
            .help("rename or delete it")
    }

    pub(crate) fn report(
        &self,
        rule: &'static skillmap_abi::Rule,
        path: &str,
        message: impl Into<String>,
    ) -> Diagnostic {
        Diagnostic::new(rule, self.tree.label(path), message)
    }
}
