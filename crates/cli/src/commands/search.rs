//! `skillmap search`.

use serde_json::{Value, json};
use skillmap_workspace::{Context, Hit};

use crate::args::Search;
use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal;
use crate::terminal::{BOLD, DIM, NAME, cut, safe_line};

pub(crate) fn run(context: &Context, args: &Search) -> Outcome {
    let query = args.query.join(" ");
    let scanned = scanning(|| context.open()?.search(&query, args.limit, args.scope.folder()))?;
    let (hits, index) = (&scanned.value.hits, &scanned.index);
    if args.json {
        terminal::print_json(&json!({ "skills": hits.iter().map(to_json).collect::<Value>() }))?;
    } else if hits.is_empty() && args.limit > 0 {
        terminal::note("No skill matches. Try other words, or `skillmap list`.");
    } else {
        terminal::print(&hits.iter().map(render).collect::<String>())?;
    }
    losses::print(index.diagnostics());
    Ok(Exit::after(index))
}

fn to_json(hit: &Hit) -> Value {
    let mut skill = json!(hit.skill.listed());
    skill["score"] = ((f64::from(hit.score) * 100.0).round() / 100.0).into();
    skill["reason"] = hit.reason.as_str().into();
    skill
}

fn render(hit: &Hit) -> String {
    let room = terminal::width().map_or(usize::MAX, |width| width.saturating_sub(2));
    format!(
        "{BOLD}{NAME}{}{NAME:#}\n  {}\n  {DIM}{}{DIM:#}\n",
        safe_line(hit.skill.id()),
        cut(&safe_line(&hit.skill.description), room),
        cut(&safe_line(&format!("matched {}", hit.reason)), room),
    )
}
