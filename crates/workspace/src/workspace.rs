//! An open project, and the calls that only read its index. Other files add the rest.

use std::path::Path;
use std::sync::Arc;

use skillmap_abi::Rule;
use skillmap_core::discover::Focus;
use skillmap_core::model::{Index, RelPath, WordFilter};
use skillmap_core::query::{Hit, Searcher};
use skillmap_core::render::{
    CatalogFormat, CatalogOptions, format_catalog_of_matches, format_skill_catalog,
};
use skillmap_core::{Project, Request};

use crate::runner::Pool;
use crate::{Context, Options, Result};

/// A project with its config read and its scanners built. Each call scans the tree as it is then.
#[derive(Clone)]
pub struct Workspace {
    pub(crate) context: Context,
    pub(crate) project: Arc<Project>,
    pub(crate) pool: Arc<Pool>,
}

/// A call's result, with the scan that it came from.
pub struct Scanned<T> {
    /// The result.
    pub value: T,
    /// Its diagnostics say what the result may lack.
    pub index: Index,
}

/// The most matches that a catalog for a task lists.
const CATALOG_MATCHES: usize = 50;

/// What to do after a search that found nothing, or nothing but weak matches.
pub fn search_advice(hits: &[Hit]) -> Option<&'static str> {
    match hits.first() {
        None => {
            Some("No skill matches. Try fewer words, synonyms, or the name of the tool or library.")
        }
        Some(_) if hits.iter().all(|hit| hit.is_weak) => Some(
            "These are weak matches, so perhaps no skill suits the task. Try synonyms, or the name of the tool or library.",
        ),
        Some(_) => None,
    }
}

impl Workspace {
    /// Opens the project that `folder` lies in, as seen from there. [`Context`] has more options.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self> {
        Context::new(Options {
            working_folder: Some(folder.as_ref().into()),
            ..Options::default()
        })?
        .open()
    }

    /// The project's root, at which the paths of diagnostics start.
    pub fn root(&self) -> &Path {
        &self.project.root
    }

    /// Every rule that a scan of this project can report, sorted by name.
    pub fn rules(&self) -> Vec<&'static Rule> {
        self.project.rules()
    }

    /// The skills that agents see. `scope` keeps those under one folder, and those above it.
    pub fn list(&self, scope: Option<&Path>) -> Result<Index> {
        Ok(self.project.scan(&self.context.scoped_view(scope)?))
    }

    /// The `limit` skills that suit a task best. A [`Snapshot`](crate::Snapshot) answers many queries
    /// from one scan.
    pub fn search(
        &self,
        query: &str,
        limit: usize,
        scope: Option<&Path>,
    ) -> Result<Scanned<Vec<Hit>>> {
        let request = Request {
            words: Some(WordFilter::for_query(query)),
            ..self.context.scoped_view(scope)?
        };
        let index = self.project.scan(&request);
        let hits = Searcher::new(index.skills()).search(query, limit, &self.viewpoint(&request));
        Ok(Scanned { value: hits, index })
    }

    /// Names and descriptions for a system prompt, in at most `max_chars` characters. With a `task`,
    /// those go to its best matches.
    pub fn catalog(
        &self,
        max_chars: usize,
        format: CatalogFormat,
        task: Option<&str>,
        scope: Option<&Path>,
    ) -> Result<Scanned<String>> {
        let request =
            Request { words: task.map(WordFilter::for_query), ..self.context.scoped_view(scope)? };
        let index = self.project.scan(&request);
        let working_folder = self.viewpoint(&request);
        let options =
            CatalogOptions { max_chars, format, working_folder, ..CatalogOptions::default() };
        let Some(task) = task else {
            return Ok(Scanned { value: format_skill_catalog(index.skills(), &options), index });
        };
        let invocable: Vec<_> =
            index.skills().iter().filter(|skill| skill.is_model_invocable()).cloned().collect();
        let hits = Searcher::new(&invocable).search(task, CATALOG_MATCHES, &options.working_folder);
        let matches: Vec<_> = hits.iter().map(|hit| &*hit.skill).collect();
        Ok(Scanned { value: format_catalog_of_matches(index.skills(), &matches, &options), index })
    }

    /// The folder from which nearness counts: the one that `request` is narrowed to, or else the
    /// working folder.
    pub(crate) fn viewpoint(&self, request: &Request) -> RelPath {
        match &request.focus {
            Some(Focus::Folder(folder)) => folder.clone(),
            _ => self.context.here(),
        }
    }
}
