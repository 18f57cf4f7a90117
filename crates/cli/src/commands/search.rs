//! `skillmap search`.

use serde_json::{Value, json};
use skillmap_workspace::{Context, Hit, search_advice};

use crate::args::Search;
use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal;
use crate::terminal::{BOLD, DIM, NAME, cut, safe_line};

pub(crate) fn run(context: &Context, args: &Search) -> Outcome {
    let query = args.query.join(" ");
    let scanned = scanning(|| context.open()?.search(&query, args.limit, args.scope.folder()))?;
    let (hits, index) = (&scanned.value, &scanned.index);
    let advice = search_advice(hits).filter(|_| args.limit > 0);
    if args.json {
        let mut found = json!({ "skills": hits.iter().map(to_json).collect::<Value>() });
        if let Some(advice) = advice {
            found["note"] = advice.into();
        }
        terminal::print_json(&found)?;
    } else {
        terminal::print(&hits.iter().map(render).collect::<String>())?;
        advice.inspect(|advice| {
            terminal::note(&format!("{advice} `skillmap catalog` shows what there is."))
        });
    }
    losses::print(index.diagnostics());
    Ok(Exit::after(index))
}

fn to_json(hit: &Hit) -> Value {
    let mut skill = json!(hit.skill.listed());
    skill["score"] = ((f64::from(hit.score) * 100.0).round() / 100.0).into();
    hit.explain_in(&mut skill);
    skill
}

fn render(hit: &Hit) -> String {
    let room = terminal::width().map_or(usize::MAX, |width| width.saturating_sub(2));
    let fitted = |text: &str| cut(&safe_line(text), room).to_string();
    let weak = if hit.is_weak { " (weak match)" } else { "" };
    let held = if hit.skill.is_model_invocable() { "" } else { " (only a person may invoke it)" };
    let mut text = format!(
        "{BOLD}{NAME}{}{NAME:#}{weak}{held}\n  {}\n",
        safe_line(hit.skill.id()),
        fitted(&hit.skill.description)
    );
    let is_shown = |line: &&String| fitted(&hit.skill.description).contains(line.trim_matches('…'));
    if let Some(line) = hit.line.as_ref().filter(|line| !is_shown(line)) {
        text += &format!("  {}\n", fitted(&format!("> {line}")));
    }
    text += &format!("  {DIM}{}{DIM:#}\n", fitted(&format!("matched {}", hit.reason)));
    if !hit.copies.is_empty() {
        let ids: Vec<_> = hit.copies.iter().map(|copy| copy.id().as_str()).collect();
        text += &format!("  {DIM}{}{DIM:#}\n", fitted(&format!("also as {}", ids.join(", "))));
    }
    text
}
