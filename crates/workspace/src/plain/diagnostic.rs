//! Diagnostics in Logician's shape.

use serde::Serialize;
use skillmap_abi::{Code, Effect};
use skillmap_core::model::Diagnostic;

/// Why a skill was left out or shadowed.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlainDiagnostic {
    /// `warning` or `collision`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// One of Logician's six codes.
    pub code: &'static str,
    /// What is wrong.
    pub message: String,
    /// The file or folder.
    pub path: String,
    /// In a collision, the file that won.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub winner_path: Option<String>,
    /// In a collision, the file that lost.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub loser_path: Option<String>,
}

impl PlainDiagnostic {
    pub(super) fn warning(code: Code, path: String, message: String) -> Self {
        Self {
            kind: "warning",
            code: code.as_str(),
            message,
            path,
            winner_path: None,
            loser_path: None,
        }
    }

    /// `None` unless `found` has cost a skill that was not ignored on purpose. `to_path` gives a
    /// path as the caller knows it.
    pub(super) fn of(found: Diagnostic, to_path: impl Fn(&str) -> String) -> Option<Self> {
        let path = to_path(&found.path);
        if let (Some(winner), Some(loser)) = (&found.winner_path, &found.loser_path) {
            return Some(Self {
                kind: "collision",
                winner_path: Some(to_path(winner)),
                loser_path: Some(to_path(loser)),
                ..Self::warning(Code::COLLISION, path, found.message)
            });
        }
        let code = match found.rule.code {
            code if code == Code::IGNORED || found.rule.effect == Effect::None => return None,
            code if [Code::TOO_LARGE, Code::PLUGIN_FAILED].contains(&code) => Code::READ_FAILED,
            code if LOGICIAN_CODES.contains(&code) => code,
            _ => Code::INVALID_METADATA,
        };
        Some(Self::warning(code, path, found.message))
    }
}

const LOGICIAN_CODES: [Code; 4] =
    [Code::FILE_INFO_FAILED, Code::LIST_FAILED, Code::READ_FAILED, Code::PARSE_FAILED];
