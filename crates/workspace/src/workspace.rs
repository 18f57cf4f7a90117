//! An open project, and the calls that only read its index. Other files add the rest.

use std::path::Path;
use std::sync::Arc;

use skillmap_abi::Rule;
use skillmap_core::Project;
use skillmap_core::discover::Focus;
use skillmap_core::model::Index;
use skillmap_core::query::{Hit, Searcher};
use skillmap_core::render::{CatalogFormat, CatalogOptions, format_skill_catalog};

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

/// The best matches for a query.
pub struct SearchResults {
    /// The best comes first.
    pub hits: Vec<Hit>,
    searcher: Searcher,
}

impl SearchResults {
    /// Searches the same skills for another query, without another scan.
    pub fn search_again(&self, query: &str, limit: usize) -> Vec<Hit> {
        self.searcher.search(query, limit)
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

    /// The `limit` skills that suit a task best.
    pub fn search(
        &self,
        query: &str,
        limit: usize,
        scope: Option<&Path>,
    ) -> Result<Scanned<SearchResults>> {
        let index = self.list(scope)?;
        let searcher = Searcher::new(index.skills().to_vec());
        Ok(Scanned {
            value: SearchResults { hits: searcher.search(query, limit), searcher },
            index,
        })
    }

    /// Names and descriptions for a system prompt, in at most `max_chars` characters.
    pub fn catalog(
        &self,
        max_chars: usize,
        format: CatalogFormat,
        scope: Option<&Path>,
    ) -> Result<Scanned<String>> {
        let request = self.context.scoped_view(scope)?;
        let index = self.project.scan(&request);
        let working_folder = match request.focus {
            Some(Focus::Folder(folder)) => folder,
            _ => self.context.here(),
        };
        let options = CatalogOptions { max_chars, format, working_folder };
        Ok(Scanned { value: format_skill_catalog(index.skills(), &options), index })
    }
}
