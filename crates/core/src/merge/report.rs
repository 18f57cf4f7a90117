//! Says why a skill lost a clash, and what to do about it.

use crate::fs::disk;
use crate::model::{Clash, Diagnostic, Index, Skill, SkillId, rules, text};

impl Index {
    /// Each id that two files claim with nothing to choose between them, and its `SKILL_E001`.
    pub fn duplicate_ids(&self) -> impl Iterator<Item = (SkillId, Diagnostic)> {
        let is_duplicate =
            |clash: &&Clash| clash.winner.id == clash.loser.id && clash.is_unresolvable();
        self.clashes
            .iter()
            .filter(is_duplicate)
            .map(|clash| (clash.winner.id.clone(), clash.diagnostic()))
    }
}

impl Clash {
    pub(crate) fn diagnostic(&self) -> Diagnostic {
        let mut diagnostic = if self.is_unresolvable() {
            self.duplicate_id()
        } else if self.is_of_identical_copies() {
            let message =
                format!("`{}` has the same file as {}", self.loser.id, self.winner.from());
            Diagnostic::new(&rules::SHADOWED_COPY, self.loser.from(), message)
        } else {
            self.shadowed()
        };
        diagnostic.winner_path = Some(self.winner.from().into_owned());
        diagnostic.loser_path = Some(self.loser.from().into_owned());
        diagnostic
    }

    /// Whether rank may not decide, so that `generate` must stop.
    fn is_unresolvable(&self) -> bool {
        let Self { winner, loser } = self;
        let is_static_against_generated = winner.kind.is_generated() != loser.kind.is_generated()
            && winner.is_in_project_view()
            && loser.is_in_project_view();
        winner.rank == loser.rank || is_static_against_generated || self.is_over_a_module_file()
    }

    fn is_over_a_module_file(&self) -> bool {
        let Self { winner, loser } = self;
        let file = |skill: &Skill| skill.module_path.as_ref().map(|path| path.to_lowercase());
        winner.id != loser.id && winner.module_path.is_some() && file(winner) == file(loser)
    }

    fn is_of_identical_copies(&self) -> bool {
        let Self { winner, loser } = self;
        if winner.kind.is_generated() {
            return (&winner.kind, &winner.description) == (&loser.kind, &loser.description)
                && (&winner.input, &winner.output) == (&loser.input, &loser.output);
        }
        let header_of = |skill: &Skill| skill.header.map(|header| header.digest);
        let digest_of = |skill: &Skill| {
            let read = || disk::read(&skill.real_file()).ok().map(|bytes| text::digest(&bytes));
            skill.source_digest.or_else(read)
        };
        header_of(winner) == header_of(loser) && digest_of(winner) == digest_of(loser)
    }

    fn duplicate_id(&self) -> Diagnostic {
        let Self { winner, loser } = self;
        let (id, winner_path, loser_path) = (&loser.id, winner.from(), loser.from());
        let message = if self.is_over_a_module_file() {
            format!(
                "`{}` from {winner_path} and `{id}` from {loser_path} need the same module file, \
                 letter case aside",
                winner.id
            )
        } else {
            format!("duplicate skill id `{id}`: both {winner_path} and {loser_path} give it")
        };
        let help = if winner.scanner == loser.scanner && !self.is_over_a_module_file() {
            format!(
                "rename one, or `exclude` its file under [scanners.{}] (`exclude_ids` drops both)",
                loser.scanner
            )
        } else {
            // A generated skill is the easier one to do without.
            let spare = if winner.kind.is_generated() && !loser.kind.is_generated() {
                winner
            } else {
                loser
            };
            format!(
                "rename one, or add \"{}\" to `exclude_ids` under [scanners.{}]",
                spare.id, spare.scanner
            )
        };
        Diagnostic::new(&rules::DUPLICATE_ID, &*loser_path, message).help(help)
    }

    fn shadowed(&self) -> Diagnostic {
        let Self { winner, loser } = self;
        let shared_name = match &winner.name {
            Some(name) if winner.id != loser.id => format!(", which is also named `{name}`"),
            _ => String::new(),
        };
        let (cause, setting) = advantage(winner, loser);
        let message =
            format!("`{}` is shadowed by {}{shared_name}: {cause}", loser.id, winner.from());
        Diagnostic::new(&rules::SHADOWED, loser.from(), message)
            .help(format!("rename or delete one of them{setting}"))
    }
}

/// Why the winner ranks higher, and the setting that would turn that round.
fn advantage(winner: &Skill, loser: &Skill) -> (String, String) {
    let (high, low) = (&winner.rank, &loser.rank);
    if high.origin != low.origin {
        (
            format!("{} skills outrank {} skills", high.origin.as_str(), low.origin.as_str()),
            String::new(),
        )
    } else if high.priority != low.priority {
        let cause = format!(
            "scanner `{}` has priority {}, above {}",
            winner.scanner, high.priority.0, low.priority.0
        );
        (cause, format!(", or raise `priority` under [scanners.{}]", loser.scanner))
    } else if high.tree != low.tree {
        ("its folder comes first".into(), String::new())
    } else {
        ("its location ranks higher".into(), ", or reorder `locations` in skills.toml".into())
    }
}
