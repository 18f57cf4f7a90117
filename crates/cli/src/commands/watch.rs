//! `skillmap watch`.

use skillmap_core::output::{self, Changes};

use super::generate::{refuse_if_unsound, summary};
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::live::Live;
use crate::report::losses;
use crate::terminal;

pub(crate) fn run(context: &Context) -> Outcome {
    let mut live = Live::new(context, context.project_view()?)?;
    let mut shown: Option<Vec<String>> = None;
    let mut shown_failure = None;
    loop {
        let index = live.scan()?;
        // Nothing is printed twice, since the output may go to a file that is itself watched.
        let findings: Vec<_> = index.diagnostics.iter().map(ToString::to_string).collect();
        let has_news = shown.as_ref() != Some(&findings) || live.is_reconfigured;
        // What a stale config gives is not what `generate` would write.
        if !live.is_config_broken {
            if has_news {
                losses::print(&index.diagnostics);
            }
            let written = refuse_if_unsound(&index).and_then(|()| {
                output::write(&live.project, &index, None)
                    .map_err(|fault| context.fail(Exit::Incomplete, fault))
            });
            let failure = written.as_ref().err().map(ToString::to_string);
            let has_news = has_news || failure != shown_failure;
            shown_failure = failure;
            match written {
                Ok(changes) if has_news || changes != Changes::default() => {
                    terminal::print(&summary(&live.project, &index, &changes))?
                }
                Err(failure) if has_news => _ = failure.report(),
                _ => {}
            }
        }
        if shown.replace(findings).is_none() {
            terminal::note("Watching for changes. Press Ctrl-C to stop.");
        }
        live.wait();
    }
}
