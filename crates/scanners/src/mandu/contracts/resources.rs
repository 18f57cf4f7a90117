//! The contracts that `mandu generate resource` writes into a folder that git usually ignores.

use skillmap_abi::{Code, Diagnostic, Host, Report, Rule, Source, path};

pub(super) const GLOB: &str = "**/spec/resources/*.resource.ts";
pub(super) const SUFFIX: &str = ".resource.ts";
pub(super) const GENERATED: &str = ".mandu/generated/server/contracts";

pub(super) static UNSEEN: Rule =
    Rule::warning("resource-contract", Code::SKIPPED).leaves_out().explained(
        "Mandu writes a resource's contract under `.mandu/generated/`. If git ignores that folder, a \
         fresh clone lacks the contract, so it gives no skill.",
        "spec/resources/post.resource.ts",
        "spec/resources/post.resource.ts\nspec/contracts/post.contract.ts",
    );

pub(super) fn report_unseen_contract(file: &Source<'_>, host: &Host<'_>, report: &mut Report) {
    let (scope, name) = crate::mandu::scope_of(file, &["spec/resources"]);
    let resource = name.trim_end_matches(SUFFIX);
    let contract = |folder: &str| format!("{}/{resource}.contract.ts", path::child(scope, folder));
    if super::FOLDERS.iter().any(|folder| host.is_file(&contract(folder))) {
        return;
    }
    let message =
        format!("its contract gives no skill, since {} is ignored or absent", contract(GENERATED));
    let found = Diagnostic::new(&UNSEEN, message)
        .help(format!("commit that contract, or copy it to {}", contract("spec/contracts")));
    report.push(found.about(scope, &path::slug(&format!("call-{resource}"))));
}
