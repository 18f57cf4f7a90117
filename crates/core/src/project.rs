//! A root with its config and scanners. This is the one place that runs the stages in order.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use skillmap_abi::{Factory, Globs, Rule, Want, path};

use crate::config::Config;
use crate::discover::{
    Dependencies, DependencySearch, FileFilter, Focus, ProjectFiles, SkillDir, WalkOptions,
    WalkSettings, WalkTrace, Walker,
};
use crate::fs::FindGlobalIgnore;
use crate::fs::git::Repository;
use crate::model::{Diagnostic, FullSkill, Index, RelPath, Skill, Tree, WordFilter};
use crate::output::OutputFolder;
use crate::query::Explainer;
use crate::scan::plugin::PluginAccess;
use crate::scan::{ConfiguredScanner, RescanCache, ScanOptions};
use crate::{config, discover, lint, merge, scan};

/// What agents see besides the project view.
#[derive(Clone, Debug, Default)]
pub struct AgentView {
    /// The working folder, relative to the root.
    pub working_folder: RelPath,
    /// More folders, in rank order within each origin.
    pub dirs: Vec<SkillDir>,
    /// Whether a skill in one of those is known by its whole path there, as in Logician.
    pub has_literal_ids: bool,
}

/// What to scan. The default is the whole project view.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// `None` gives the project view, which depends on the tree alone.
    pub agent: Option<AgentView>,
    /// The part of the tree that matters.
    pub focus: Option<Focus>,
    /// Whether to fill in [`Index::usage`].
    pub measure: bool,
    /// Which words of each skill's instructions to count, for a [`Searcher`](crate::query::Searcher).
    pub words: Option<WordFilter>,
    /// Whether to keep each Markdown skill's instructions, for [`PlainSkill`](crate::model::PlainSkill).
    pub keeps_bodies: bool,
    /// Counts the source files as the walk finds them, for another thread to read.
    pub progress: Option<Arc<AtomicUsize>>,
}

impl Request {
    fn dirs(&self) -> &[SkillDir] {
        self.agent.as_ref().map_or(&[], |agent| &agent.dirs)
    }
}

/// The result of a scan that also read each skill's instructions.
pub struct FullIndex {
    /// The skills of `index`, in the same order.
    pub skills: Vec<FullSkill>,
    /// The rest of the result.
    pub index: Index,
}

/// A tree that is ready to scan.
pub struct Project {
    /// Absolute, with links resolved.
    pub root: PathBuf,
    /// Its `skills.toml`.
    pub config: Config,
    /// The bundled scanners, then the plugins.
    pub scanners: Vec<ConfiguredScanner>,
    /// Finds the user's global ignore file, which withholds resources and never changes a manifest.
    pub global_ignore: Option<FindGlobalIgnore>,
    /// False if only the folders of an [`AgentView`] are scanned.
    has_tree: bool,
}

/// One run through the stages.
#[derive(Clone, Copy)]
struct Run<'a> {
    request: &'a Request,
    want: Want,
    cache: Option<&'a RescanCache>,
    /// Whether `[lint]` applies to the diagnostics.
    applies_levels: bool,
}

impl<'a> Run<'a> {
    fn of(request: &'a Request) -> Self {
        Self { request, want: Want::Index, cache: None, applies_levels: true }
    }
}

/// Every skill that the scanners reported, before the merge.
struct Unmerged {
    index: Index,
    trace: WalkTrace,
    /// The project's repository, if its checkout may lack some files.
    partial_repository: Option<Arc<Repository>>,
}

impl Project {
    /// Reads the config and builds the scanners. A plugin that fails to load is no error here:
    /// each scan reports it.
    pub fn open(
        root: &Path,
        bundled: &[Factory],
        access: &PluginAccess,
    ) -> Result<Self, config::Error> {
        let root = dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned());
        let config = Config::load(&root)?;
        let masked = |error| config::without_quotes_if_linked(&root, error);
        let scanners = scan::configure_scanners(&root, &config, bundled, access).map_err(masked)?;
        lint::check_levels(&config, &scanners).map_err(masked)?;
        Ok(Self { root, config, scanners, global_ignore: None, has_tree: true })
    }

    /// A project with no tree and no config, for scanning loose folders.
    pub fn empty(bundled: &[Factory]) -> Self {
        let (root, config) = (PathBuf::new(), Config::default());
        let scanners = scan::configure_scanners(&root, &config, bundled, &PluginAccess::default());
        let scanners = scanners.expect("the defaults are valid");
        Self { root, config, scanners, global_ignore: None, has_tree: false }
    }

    /// Like [`empty`](Self::empty), with one scanner that reads the files that match `globs`. The
    /// globs see `DIR/a/SKILL.md` as `skills/a/SKILL.md`, whatever DIR is called.
    pub fn with_one_scanner(factory: Factory, globs: &[&str]) -> Self {
        let mut project = Self::empty(&[factory]);
        let globs = Globs::for_paths(globs.iter().copied()).expect("the globs are valid");
        project.scanners[0].filter = FileFilter { globs, is_active: true, ..FileFilter::default() };
        project
    }

    /// Finds the skills, without their instructions.
    pub fn scan(&self, request: &Request) -> Index {
        self.run(Run::of(request))
    }

    /// Finds the skills, with their instructions.
    pub fn scan_in_full(&self, request: &Request) -> FullIndex {
        let index = self.run(Run { want: Want::Content, ..Run::of(request) });
        FullIndex { skills: index.skills.iter().cloned().map(FullSkill::new).collect(), index }
    }

    /// Scans the project view, and checks every rule.
    pub fn lint(&self) -> Index {
        self.run(Run { want: Want::Lint, ..Run::of(&Request::default()) })
    }

    /// Checks the instructions and resources of the `wanted` ones of `skills`.
    pub fn lint_files(
        &self,
        skills: &[FullSkill],
        wanted: impl Fn(&Skill) -> bool + Sync,
    ) -> Vec<Diagnostic> {
        lint::check_files(self.files(), &self.config, skills, wanted)
    }

    /// Like [`scan`](Self::scan), reading only what `cache` does not hold.
    pub fn rescan(&self, request: &Request, cache: &mut RescanCache) -> Index {
        cache.depend_on(&self.root.join(config::FILE_NAME));
        request.dirs().iter().for_each(|dir| cache.depend_on(&dir.path));
        let index = self.run(Run { cache: Some(cache), ..Run::of(request) });
        cache.finish();
        index
    }

    /// Drops from `cache` what depends on the absolute paths in `changed`, and says whether a
    /// rescan could give another result.
    pub fn invalidate(&self, cache: &mut RescanCache, changed: &[PathBuf]) -> bool {
        cache.invalidate(&self.walk_settings(), changed)
    }

    /// Scans with every rule at its default level, so that an [`Explainer`] leaves no reason unsaid.
    pub fn scan_to_explain(&self, request: &Request) -> Index {
        self.run(Run { applies_levels: false, ..Run::of(request) })
    }

    /// Explains `index`, which is the result of `request`.
    pub fn explainer<'a>(&'a self, request: &'a Request, index: &'a Index) -> Explainer<'a> {
        let (settings, files) = (self.walk_settings(), self.files());
        Explainer { index, settings, scanners: &self.scanners, files, dirs: request.dirs() }
    }

    fn run(&self, run: Run<'_>) -> Index {
        let (request, settings) = (run.request, self.walk_settings());
        // Dependencies are found from the project's packages, which a pruned walk would miss.
        let has_dependencies = request.agent.is_some() && settings.includes_dependencies();
        let pruned_to = if has_dependencies { None } else { request.focus.as_ref() };
        let Unmerged { mut index, trace, partial_repository } = self
            .discover_and_scan(run, &settings, pruned_to)
            .or_else(|| self.discover_and_scan(run, &settings, None))
            .expect("a walk of the whole tree always has a result");
        index.is_project_view = self.has_tree && request.agent.is_none() && request.focus.is_none();

        merge::note_links(&mut index.skills, &trace.links, &self.config.locations);
        merge::merge(&mut index);
        // The merge may have given a skill another id, which `exclude_ids` can name too.
        if self.scanners.iter().any(ConfiguredScanner::excludes_any_id) {
            let is_excluded = |skill: &mut Arc<Skill>| {
                let scanner = self.scanners.iter().find(|scanner| scanner.name == skill.scanner);
                scanner.is_some_and(|scanner| scanner.excludes_id(skill.scope(), skill.local_id()))
            };
            index.excluded.extend(index.skills.extract_if(.., is_excluded));
        }
        if let Some(repository) = &partial_repository {
            self.output().keep_absent_skills(repository, &mut index);
        }
        index.diagnostics.extend(trace.unreadable_indexes(&self.root));
        if run.want == Want::Lint {
            let linter = lint::Linter {
                files: self.files(),
                config: &self.config,
                scanners: &self.scanners,
                location_folders: &trace.location_folders,
                partial_repository: partial_repository.as_deref(),
            };
            linter.lint(&mut index);
        }
        if let Some(focus) = &request.focus {
            focus.narrow(&mut index, &trace.links, &settings);
        }
        let levels = if run.applies_levels { &self.config.lint } else { &Default::default() };
        lint::apply_levels(levels, &mut index.diagnostics);
        index
    }

    /// Walks only the part of the project that `focus` needs. Gives `None` if a link may join that
    /// part to the rest, since only a whole walk can tell which id a linked skill has.
    fn discover_and_scan(
        &self,
        run: Run<'_>,
        settings: &WalkSettings<'_>,
        focus: Option<&Focus>,
    ) -> Option<Unmerged> {
        let Run { request, want, cache, .. } = run;
        let mut unreachable = Vec::new();
        let mut trees = discover::outer_trees(&self.root, request.dirs(), &mut unreachable);
        for tree in &mut trees {
            tree.is_literal = request.agent.as_ref().is_some_and(|agent| agent.has_literal_ids);
        }
        if self.has_tree {
            trees.insert(0, Tree::project(self.root.clone()));
        }
        let agent_folder = request.agent.as_ref().map(|agent| &agent.working_folder);
        let options = WalkOptions {
            agent_folder,
            focus,
            progress: request.progress.as_deref(),
            cache: cache.map(|cache| &cache.walk),
        };
        let walkers: Vec<_> =
            trees.into_iter().map(|tree| Walker::new(settings, tree.into(), options)).collect();

        let mut discovery = discover::discover(&walkers);
        if walkers.iter().any(Walker::has_link_out_of_focus) {
            return None;
        }
        let dependencies = self.included_dependencies(run, &discovery.own_packages);
        let mut dependency_walkers = Vec::new();
        for (position, package) in dependencies.packages.iter().enumerate() {
            let tree = package.tree(&self.root, request.dirs().len() + position);
            dependency_walkers.push(Walker::new(settings, tree.into(), options));
        }
        discovery.add_dependencies(&dependencies.packages, &dependency_walkers);
        discovery.diagnostics.extend(dependencies.diagnostics);

        let options = ScanOptions {
            scanners: &self.scanners,
            config: &self.config,
            want,
            words: request.words.as_ref(),
            keeps_bodies: request.keeps_bodies,
            measure: request.measure,
            cache,
        };
        let mut index = scan::scan(discovery, options);
        if walkers.iter().any(Walker::is_pruned)
            && focus.is_some_and(|focus| focus.keeps_one_without_location(&index.skills))
        {
            return None;
        }
        index.diagnostics.extend(unreachable);

        // Only the project view becomes a manifest, which is what must keep absent skills.
        let project_walker = walkers.first().filter(|_| request.agent.is_none());
        let partial_repository = project_walker.and_then(Walker::partial_repository).cloned();
        let mut trace = WalkTrace::default();
        for walker in &walkers {
            trace.links.append(&mut walker.trace().links);
            trace.location_folders.append(&mut walker.trace().location_folders);
            trace.repositories.append(&mut walker.trace().repositories);
        }
        Some(Unmerged { index, trace, partial_repository })
    }

    /// The packages whose skills join this run. The project view has none.
    fn included_dependencies(&self, run: Run<'_>, own_packages: &[RelPath]) -> Dependencies {
        let Some(agent) = &run.request.agent else { return Dependencies::default() };
        if own_packages.is_empty() {
            return Dependencies::default();
        }
        let mut own_packages = own_packages.to_vec();
        let mut working_folder = &agent.working_folder;
        if let Some(Focus::Folder(folder)) = &run.request.focus {
            own_packages.retain(|own| path::is_within(own, folder) || path::is_within(folder, own));
            working_folder = folder;
        }
        let search = DependencySearch {
            root: &self.root,
            own_packages: &own_packages,
            working_folder,
            include: &self.config.dependencies,
            cache: run.cache.map(|cache| &cache.walk),
        };
        search.included()
    }

    /// Every installed package that ships skills, in the version nearest to `working_folder`.
    pub fn dependencies(&self, working_folder: &RelPath) -> Dependencies {
        let settings = WalkSettings { filters: Vec::new(), ..self.walk_settings() };
        let tree = Tree::project(self.root.clone());
        let walker = Walker::new(&settings, tree.into(), WalkOptions::default());
        let search = DependencySearch {
            root: &self.root,
            own_packages: &discover::packages(&walker),
            working_folder,
            include: &self.config.dependencies,
            cache: None,
        };
        search.all()
    }

    /// `skill` with its instructions, read again from its file.
    pub fn read_in_full(&self, skill: &Skill) -> Result<FullSkill, Box<Diagnostic>> {
        scan::read_in_full(skill, &self.walk_settings(), &self.scanners)
    }

    /// The folder that `generate` writes to.
    pub fn output(&self) -> OutputFolder<'_> {
        OutputFolder { root: &self.root, dir: &self.config.output_dir }
    }

    /// The project's files, as far as agents may have them.
    pub fn files(&self) -> ProjectFiles<'_> {
        ProjectFiles {
            root: &self.root,
            exclude: &self.config.exclude,
            global_ignore: self.global_ignore,
        }
    }

    /// Every rule that a scan of this project can report, once each and sorted by name.
    pub fn rules(&self) -> Vec<&'static Rule> {
        scan::all_rules(&self.scanners)
    }

    /// Applies `[lint]`, then sorts the diagnostics and drops repeats.
    pub fn apply_levels(&self, diagnostics: &mut Vec<Diagnostic>) {
        lint::apply_levels(&self.config.lint, diagnostics);
    }

    fn walk_settings(&self) -> WalkSettings<'_> {
        let filters = self.scanners.iter().map(|scanner| &scanner.filter).collect();
        WalkSettings { root: &self.root, config: &self.config, filters }
    }
}
