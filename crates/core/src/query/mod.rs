//! Questions about an index: which skill a name means, which suit a task, and what became of a path.

pub(crate) mod lookup;
mod search;
mod why;

pub use self::lookup::{LookupError, best_matches, find_skill_by_name};
pub use self::search::{Hit, Searcher};
pub use self::why::{Explainer, Explanation, Verdict};
