//! `skillmap stats`.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rayon::prelude::*;
use skillmap_core::text::count;
use skillmap_core::{Request, Skill, Want, estimate_tokens};

use crate::args::Scope;
use crate::context::{Context, scan};
use crate::failure::{Exit, Outcome};
use crate::report::losses;
use crate::table;
use crate::terminal::{self, DIM, NAME, PLAIN};

const HEAVIEST: usize = 5;

#[derive(Clone, Copy, Default)]
struct Weight {
    skills: usize,
    catalog: usize,
    body: usize,
}

impl Weight {
    fn of(skill: &Skill) -> Self {
        let schemas =
            [&skill.input, &skill.output].into_iter().flatten().map(|schema| schema.as_str());
        let catalog = estimate_tokens(skill.id()) + estimate_tokens(&skill.description);
        let body = schemas.chain(skill.content()).map(estimate_tokens).sum();
        Self { skills: 1, catalog: if skill.is_model_invocable() { catalog } else { 0 }, body }
    }

    fn add(&mut self, other: Self) {
        *self = Self {
            skills: self.skills + other.skills,
            catalog: self.catalog + other.catalog,
            body: self.body + other.body,
        };
    }
}

pub(crate) fn run(context: &Context, scope: &Scope) -> Outcome {
    let index =
        scan(&context.open()?, &Request { want: Want::Content, ..context.scoped_view(scope)? });
    let mut skills: Vec<_> =
        index.skills.par_iter().map(|skill| (skill, Weight::of(skill))).collect();
    let (mut total, mut scopes) = (Weight::default(), BTreeMap::<_, Weight>::new());
    for &(skill, weight) in &skills {
        total.add(weight);
        scopes
            .entry(if skill.scope().is_empty() { "(root)" } else { skill.scope() })
            .or_default()
            .add(weight);
    }
    let mut out = String::new();
    if !skills.is_empty() {
        skills.sort_by_key(|(_, weight)| Reverse(weight.body));
        let heaviest = skills.iter().take(HEAVIEST).map(|&(skill, weight)| (skill.id(), weight));
        out = format!(
            "{}\n{}\n",
            chart("SCOPE", scopes.into_iter().collect()),
            chart("HEAVIEST", heaviest.collect())
        );
    }
    let (skills, catalog, body) = (count(total.skills, "skill"), total.catalog, total.body);
    out += &terminal::wrapped(
        &format!("{skills}: about {catalog} tokens in the catalog, and {body} loaded on demand."),
        "",
    );
    terminal::print(&(out + "\n"))?;
    losses::print(&index.diagnostics);
    Ok(Exit::after(index))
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
