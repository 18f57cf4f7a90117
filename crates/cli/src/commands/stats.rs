//! `skillmap stats`.

use serde_json::{Value, json};
use skillmap_workspace::text::count;
use skillmap_workspace::{Context, Scanned, Stats, Weight};

use crate::args::Scope;
use crate::commands::scanning;
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::terminal::{DIM, NAME, PLAIN};
use crate::{table, terminal};

pub(crate) fn run(context: &Context, as_json: bool, scope: &Scope) -> Outcome {
    let scanned = scanning(|| context.open()?.stats(scope.folder()))?;
    let Scanned { value: stats, index } = &*scanned;
    if as_json {
        terminal::print_json(&to_json(stats))?;
    } else {
        terminal::print(&to_text(stats))?;
    }
    losses::print(index.diagnostics());
    Ok(Exit::after(index))
}

fn to_json(Stats { total, scopes, heaviest }: &Stats) -> Value {
    let of_weight = |mut object: Value, weight: &Weight| {
        object["skills"] = weight.skills.into();
        object["catalogTokens"] = weight.catalog.into();
        object["bodyTokens"] = weight.body.into();
        object
    };
    let scopes = scopes.iter().map(|(scope, weight)| of_weight(json!({ "scope": scope }), weight));
    let heaviest = heaviest.iter().map(|(id, weight)| of_weight(json!({ "id": id }), weight));
    json!({
        "total": of_weight(json!({}), total),
        "scopes": scopes.collect::<Value>(),
        "heaviest": heaviest.collect::<Value>(),
    })
}

fn to_text(Stats { total, scopes, heaviest }: &Stats) -> String {
    let mut out = String::new();
    if total.skills > 0 {
        let scopes = scopes
            .iter()
            .map(|(scope, &weight)| (if scope.is_empty() { "(root)" } else { scope }, weight));
        let heaviest = heaviest.iter().map(|(id, weight)| (id.as_str(), *weight));
        out = format!(
            "{}\n{}\n",
            chart("SCOPE", scopes.collect()),
            chart("HEAVIEST", heaviest.collect())
        );
    }
    let (skills, catalog, body) = (count(total.skills, "skill"), total.catalog, total.body);
    out += &terminal::wrapped(
        &format!("{skills}: about {catalog} tokens in the catalog, and {body} loaded on demand."),
        "",
    );
    out + "\n"
}

fn chart(title: &str, rows: Vec<(&str, Weight)>) -> String {
    let cells = terminal::width().unwrap_or(100).saturating_sub(72).div_ceil(2).clamp(6, 24);
    let most = |part: fn(&Weight) -> usize| {
        rows.iter().map(|(_, weight)| part(weight)).max().unwrap_or(0).max(1)
    };
    let (most_catalog, most_body) = (most(|one| one.catalog), most(|one| one.body));
    let bar = |tokens: usize, most| {
        format!("{tokens:>7} {}", "█".repeat((tokens * cells).div_ceil(most))).into()
    };
    let row = |&(name, weight): &(&str, Weight)| {
        let skills = format!("{:>6}", weight.skills).into();
        [
            name.to_owned().into(),
            skills,
            bar(weight.catalog, most_catalog),
            bar(weight.body, most_body),
        ]
    };
    let columns = [(title, NAME), ("SKILLS", DIM), ("CATALOG", PLAIN), ("   BODY", PLAIN)];
    table::render(columns, &rows.iter().map(row).collect::<Vec<_>>())
}
