//! What a report holds. The typedefs in `page.js` describe the JSON of these types.

use serde::Serialize;
use skillmap_abi::Severity;

/// A project's skills, with their findings and token costs.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Report {
    pub(super) is_complete: bool,
    /// The clients' titles.
    pub(super) clients: Vec<&'static str>,
    /// Sorted by id.
    pub(super) skills: Vec<Entry>,
    /// The findings that belong to no listed skill, such as a file that gave none.
    pub(super) findings: Vec<Finding>,
}

/// One skill.
#[derive(Debug, Serialize)]
pub(super) struct Entry {
    pub(super) id: String,
    pub(super) scope: String,
    pub(super) kind: &'static str,
    pub(super) description: String,
    pub(super) path: String,
    /// The tokens that it takes in every prompt.
    pub(super) catalog: usize,
    /// The tokens that are loaded when it is used.
    pub(super) body: usize,
    /// The clients that list it, as positions in [`Report::clients`].
    pub(super) clients: Vec<usize>,
    pub(super) inputs: Vec<Input>,
    pub(super) findings: Vec<Finding>,
}

/// One value that a skill takes.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Input {
    pub(super) name: String,
    #[serde(rename = "type")]
    pub(super) type_name: String,
    pub(super) is_required: bool,
    pub(super) description: String,
}

/// A diagnostic without the paths of the machine that found it.
#[derive(Debug, Serialize)]
pub(super) struct Finding {
    pub(super) severity: Severity,
    pub(super) rule: &'static str,
    pub(super) location: String,
    pub(super) message: String,
    pub(super) help: String,
}
