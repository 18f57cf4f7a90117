//! Runs the tests in `js/`, which need real zod, ajv, tsc, Bun and the MCP client.

use std::process::Command;

use skillmap_tests::{BUILT, NPM_BIN, checkout, path_with_tools, succeed};

fn bun_test(name: &str) {
    let mut command = Command::new(NPM_BIN.join("bun"));
    command
        .args(["test", "--timeout=300000", &format!("./js/{name}.test.ts")])
        .current_dir(checkout().join("tests"));
    succeed(command.env("SKILLMAP", BUILT.join("skillmap")).env("PATH", path_with_tools()));
}

#[test]
fn schemas_agree_with_real_zod() {
    bun_test("zod");
}

#[test]
fn generated_skills_type_check_and_run() {
    bun_test("runtime");
}

#[test]
fn the_official_mcp_client_is_served_in_both_eras() {
    bun_test("mcp");
}

#[test]
fn published_formats_match_their_schemas() {
    bun_test("formats");
}

#[test]
fn the_npm_package_installs_and_runs() {
    bun_test("npm");
}

#[test]
fn helper_functions_agree_with_bun() {
    bun_test("helpers");
}

#[test]
fn imports_resolve_as_in_real_tsc() {
    bun_test("resolution");
}

#[test]
fn each_validator_judges_its_own_calls() {
    bun_test("validators");
}

#[test]
fn workers_stay_warm_under_every_runner() {
    bun_test("workers");
}

#[test]
fn requests_follow_openapi_and_keep_credentials() {
    bun_test("http");
}
