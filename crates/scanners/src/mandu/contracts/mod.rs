//! Mandu's API contracts. Each endpoint becomes a `call-…` skill.

mod app_tree;
mod endpoints;
mod pattern;
mod resources;
mod schemas;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Deserialize;
use skillmap_abi::{
    Code, Configure, Descriptor, Diagnostic, Host, Http, Options, Report, Rule, Scanner, Skill,
    Source, path,
};

use self::endpoints::Endpoint;
use self::pattern::Pattern;
use crate::typescript::eval::{self, Cache, Evaluator, Heap, SkillName};
use crate::typescript::json_schema::Emitter;

const FOLDERS: [&str; 4] =
    ["src/shared/contracts", "shared/contracts", "spec/contracts", resources::GENERATED];

static SEVERAL: Rule = Rule::warning("several-endpoints", Code::SKIPPED).leaves_out().explained(
    "A contract gives one skill only if it has one endpoint, so that adding a method never renames \
     a skill unasked. Split such contracts to get a skill for each endpoint.",
    "request: { GET: {}, POST: { body } }",
    "[scanners.contracts]\nmulti_endpoint = \"split\"",
);

static NO_URL: Rule = Rule::warning("no-url", Code::UNRESOLVED).explained(
    "A contract's URL comes from `routes`, the `app/` tree, its own `path` or a `// Pattern:` \
     comment. With none of them the skill is listed, and calling it fails.",
    "export default Mandu.contract({ … });",
    "[scanners.contracts]\nroutes = { users = \"/api/users\" }",
);

#[derive(Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum MultiEndpoint {
    #[default]
    Skip,
    Split,
}

/// The `contracts` scanner.
pub struct Contracts {
    cache: Cache,
    multi_endpoint: MultiEndpoint,
    routes: BTreeMap<String, Pattern>,
}

impl Configure for Contracts {
    fn describe() -> Descriptor {
        let globs = FOLDERS.map(|folder| format!("**/{folder}/**/*.contract.ts"));
        let globs: Vec<_> = globs.iter().map(String::as_str).chain([resources::GLOB]).collect();
        Descriptor::new("contracts", 200)
            .globs(&globs)
            .options(&["multi_endpoint", "routes"])
            .rules(&[&eval::RULES[..], &[&SEVERAL, &NO_URL, &resources::UNSEEN]].concat())
    }

    fn configure(options: &Options) -> Result<Self, String> {
        let routes: BTreeMap<String, String> = options.get("routes")?.unwrap_or_default();
        let parse = |(id, url): (String, String)| match Pattern::parse(&url) {
            Some(pattern) => Ok((id, pattern)),
            None => Err(format!("`routes`: `{url}` is not a path such as `/api/users/:id`")),
        };
        Ok(Self {
            cache: Cache::default(),
            multi_endpoint: options.get("multi_endpoint")?.unwrap_or_default(),
            routes: routes.into_iter().map(parse).collect::<Result<_, _>>()?,
        })
    }
}

/// One contract file.
struct Contract<'a> {
    scope: &'a str,
    /// Its path in its folder, without `.contract.ts`.
    route_id: &'a str,
    is_split: bool,
}

impl Scanner for Contracts {
    fn scan(&self, file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
        if file.path().ends_with(resources::SUFFIX) {
            return resources::report_unseen_contract(file, host, report);
        }
        let (scope, name) = crate::mandu::scope_of(file, &FOLDERS);
        let route_id = name
            .strip_suffix(".contract.ts")
            .or(name.rsplit_once('.').map(|(stem, _)| stem))
            .unwrap_or(name);
        let local_id = path::slug(&format!("call-{route_id}"));
        let heap = Heap::default();
        let mut own = Report::default();
        let found = Evaluator::of(file, host, &self.cache, &heap, &mut own)
            .map(|evaluator| (endpoints::read(&evaluator, &mut own), evaluator));
        report
            .diagnostics
            .extend(own.diagnostics.into_iter().map(|one| one.about(scope, &local_id)));
        let Some((endpoints, evaluator)) = found else { return };

        let contract = Contract { scope, route_id, is_split: endpoints.len() > 1 };
        if contract.is_split && self.multi_endpoint == MultiEndpoint::Skip {
            let keys: Vec<_> = endpoints.iter().map(|endpoint| endpoint.key.as_str()).collect();
            let found = Diagnostic::new(&SEVERAL, format!("it has {} endpoints: {}", keys.len(), keys.join(", ")))
                .help("for a skill each, set `multi_endpoint = \"split\"` under [scanners.contracts] in skills.toml");
            return report.push(
                found
                    .at(evaluator.own_span(endpoints[0].site).unwrap_or_default())
                    .about(scope, &local_id),
            );
        }
        for endpoint in &endpoints {
            let id = if contract.is_split {
                path::slug(&format!("{local_id}-{}", endpoint.key))
            } else {
                local_id.clone()
            };
            let pattern = self.pattern(
                &contract,
                endpoint,
                &id,
                || app_tree::find(&evaluator, host, scope, route_id),
                file,
            );
            if let Some(skill) = skill_of(&evaluator, &contract, endpoint, &id, pattern, report) {
                report.add(self.with_route_keys(skill, &contract, &id));
            }
        }
    }
}

impl Contract<'_> {
    /// What `routes` may call the skill `id`, the most exact first.
    fn names(&self, id: &str) -> [String; 4] {
        let slug = path::slug(self.route_id);
        [id.to_owned(), format!("call-{slug}"), self.route_id.to_owned(), slug]
    }
}

impl Contracts {
    fn with_route_keys(&self, skill: Skill, contract: &Contract<'_>, id: &str) -> Skill {
        if self.routes.is_empty() {
            return skill;
        }
        let keys = contract.names(id).into_iter().flat_map(|name| route_keys(contract, &name));
        let used = keys.filter(|key| self.routes.contains_key(key));
        skill.uses_keys(&used.map(|key| format!("routes.{key}")).collect::<Vec<_>>())
    }

    fn pattern(
        &self,
        contract: &Contract<'_>,
        endpoint: &Endpoint<'_>,
        id: &str,
        from_app_tree: impl FnOnce() -> Option<Pattern>,
        file: &Source<'_>,
    ) -> Option<Pattern> {
        let configured = |key: &str| {
            let mut keys = route_keys(contract, key).into_iter();
            keys.find_map(|key| self.routes.get(&key).cloned())
        };
        let own = || endpoint.path.as_text().and_then(Pattern::parse);
        // Several operations that each declare a path cannot share the file's single route.
        if contract.is_split && !endpoint.path.is_undefined() {
            return configured(id).or_else(own);
        }
        contract
            .names(id)
            .iter()
            .find_map(|name| configured(name))
            .or_else(from_app_tree)
            .or_else(own)
            .or_else(|| pattern::in_comment(&skillmap_abi::decode(file.bytes())?))
    }
}

fn skill_of<'a>(
    evaluator: &Evaluator<'a>,
    contract: &Contract<'_>,
    endpoint: &Endpoint<'a>,
    id: &str,
    pattern: Option<Pattern>,
    report: &mut Report,
) -> Option<Skill> {
    let mut emitter = Emitter::new(evaluator);
    let input = schemas::input(&mut emitter, endpoint, pattern.as_ref());
    let is_partial = !emitter.gaps.is_empty();
    let output = schemas::output(&mut emitter, endpoint);
    emitter.gaps.extend(endpoint.description.as_gap());
    if !evaluator.report_gaps(&emitter.gaps, SkillName { scope: contract.scope, id }, report) {
        return None;
    }
    let request = format!(
        "{} {}",
        endpoint.method,
        pattern.as_ref().map_or(contract.route_id, |pattern| &pattern.url)
    );
    let description =
        match endpoint.description.as_text().map(str::trim).filter(|text| !text.is_empty()) {
            Some(shared) if contract.is_split && endpoint.shares_description => {
                format!("{shared} ({request})")
            }
            Some(own) => own.to_owned(),
            None => format!("Call {request}."),
        };
    let call = pattern.map(|pattern| Http::new(&endpoint.method, pattern.url)).unwrap_or_else(|| {
        let key = path::qualify(contract.scope, if endpoint.path.is_undefined() { contract.route_id } else { id });
        let help = format!("set `routes = {{ {key:?} = \"/its/path\" }}` under [scanners.contracts] in skills.toml");
        let found = Diagnostic::new(&NO_URL, format!("nothing gives `{id}` a URL, or several routes fit its name")).help(&help);
        report.push(found.at(evaluator.own_span(endpoint.site).unwrap_or_default()).about(contract.scope, id));
        Http::unresolved(&endpoint.method, help)
    });
    let skill = Skill::http(id, description, &call).scope(contract.scope).input(&input);
    let skill = if is_partial { skill.input_is_partial() } else { skill };
    Some(output.iter().fold(skill, Skill::output))
}

/// The keys of `routes` that stand for `name`, the more exact first.
fn route_keys(contract: &Contract<'_>, name: &str) -> [String; 2] {
    [format!("{}:{name}", contract.scope), name.to_owned()]
}
