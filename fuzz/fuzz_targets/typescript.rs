//! No source makes the evaluator panic, hang or drop a contract without a reason.
#![no_main]

use skillmap_abi::testing::Fixture;
use skillmap_scanners::{Contracts, Seeds, TypeScript};

libfuzzer_sys::fuzz_target!(|source: &str| {
    let uses_input = "import { input } from '../../lib'; export const skill = { id: 'a', description: 'A', input, run() {} };";
    let tree = Fixture::new()
        .file("lib.ts", format!("import {{ z }} from 'zod'; export const input = {source}"))
        .file("skills/a/index.ts", uses_input)
        .file("spec/contracts/a.contract.ts", source)
        .file("spec/seeds/001_a.seed.ts", source);
    for found in [tree.scan::<TypeScript>(), tree.scan::<Contracts>(), tree.scan::<Seeds>()] {
        assert!(!found.skills.is_empty() || !found.diagnostics.is_empty());
    }
});
