//! What a skill says about itself besides its description.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// Logician's fields, and whatever else the source declared.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Metadata {
    /// Only a person may invoke it.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub disable_model_invocation: bool,
    /// Tools that the skill may use.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub allowed_tools: Vec<String>,
    /// Other names that look it up.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub aliases: Vec<String>,
    /// Phrases that call for it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub triggers: Vec<String>,
    /// Requests that it answers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub example_queries: Vec<String>,
    /// Cases that it does not suit.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub when_not_to_use: Vec<String>,
    /// Skills that often follow it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub next_skills: Vec<String>,
    /// The order of its steps.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub preferred_sequence: Vec<String>,
    /// What must hold before it starts.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entry_criteria: Vec<String>,
    /// How to choose along the way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub decision_rules: Vec<String>,
    /// What to do when a step fails.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub failure_recovery: Vec<String>,
    /// What must hold when it is done.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub exit_criteria: Vec<String>,
    /// What to avoid.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub anti_patterns: Vec<String>,
    /// What its arguments look like.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub argument_hint: Option<String>,
    /// The model that it prefers.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub model: Option<String>,
    /// Every other key.
    #[serde(skip_serializing_if = "Map::is_empty")]
    pub extra: Map<String, Value>,
}
