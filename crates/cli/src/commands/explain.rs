//! `skillmap explain`. The reference page comes from the same text.

use skillmap_workspace::abi::{Effect, Rule};
use skillmap_workspace::{Context, bundled_rules, text};

use crate::failure::{Exit, Failure, Outcome};
use crate::terminal::{BOLD, DIM, NAME, PLAIN, safe, safe_line};
use crate::{table, terminal};

pub(crate) fn run(context: &Context, topic: Option<&str>, as_markdown: bool) -> Outcome {
    // Someone with a broken config needs this command most.
    let rules = match context.open() {
        Ok(workspace) if !as_markdown => workspace.rules(),
        _ => bundled_rules(),
    };
    let text = match topic {
        _ if as_markdown => page(&rules),
        Some(topic) => explain(&rules, topic)?,
        None => {
            let rows: Vec<_> = rules
                .iter()
                .map(|rule| {
                    [rule.name.as_str(), rule.severity.as_str(), rule.code.as_str()].map(Into::into)
                })
                .collect();
            table::render([("RULE", NAME), ("LEVEL", PLAIN), ("CODE", DIM)], &rows)
        }
    };
    terminal::print(&text)?;
    Ok(Exit::Done)
}

fn explain(rules: &[&Rule], topic: &str) -> Outcome<String> {
    let names = |rule: &Rule| [rule.name.as_str(), rule.code.as_str()];
    let named =
        rules.iter().filter(|rule| names(rule).iter().any(|name| name.eq_ignore_ascii_case(topic)));
    let sections: Vec<_> = named.map(|rule| section(rule)).collect();
    if sections.is_empty() {
        let near = text::near(topic, rules.iter().flat_map(|rule| names(rule)));
        let help = near.first().map_or("`skillmap explain` lists them".into(), |name| {
            format!("did you mean `{name}`?")
        });
        return Err(Failure::usage(format!("no rule or code is called `{topic}`; {help}")));
    }
    Ok(sections.join("\n"))
}

fn facts(rule: &Rule) -> String {
    let effect = match rule.effect {
        Effect::None => "",
        Effect::LeavesOut => ", costs a skill",
        Effect::Incomplete => ", exit 3",
    };
    format!("{}, code {}{effect}", rule.severity.as_str(), rule.code.as_str())
}

fn section(rule: &Rule) -> String {
    let examples = [("Wrong", &rule.wrong), ("Right", &rule.right)]
        .into_iter()
        .filter(|(_, example)| !example.is_empty());
    let examples = examples.map(|(title, example)| {
        format!("\n{BOLD}{title}{BOLD:#}\n{}\n", textwrap::indent(&safe(example), "    "))
    });
    format!(
        "{BOLD}{NAME}{}{NAME:#} {DIM}({}){DIM:#}\n\n{}\n{}",
        safe_line(&rule.name),
        facts(rule),
        terminal::wrapped(&rule.reason, ""),
        examples.collect::<String>(),
    )
}

fn page(rules: &[&Rule]) -> String {
    let entry = |rule: &&Rule| {
        let Rule { name, reason, wrong, right, .. } = rule;
        format!(
            "\n### {name}\n\n*{}.* {reason}\n\nWrong:\n\n```text\n{wrong}\n```\n\nRight:\n\n```text\n{right}\n```\n",
            facts(rule)
        )
    };
    include_str!("../templates/diagnostics.md.in").to_owned()
        + &rules.iter().map(entry).collect::<String>()
}
