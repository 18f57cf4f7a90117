// What skillmap prints, against the schemas that describe it.
import Ajv from "ajv/dist/2020.js";
import AjvDraft4 from "ajv-draft-04";
import addFormats from "ajv-formats";
import { expect, test } from "bun:test";
import { cpSync, readFileSync } from "node:fs";
import { project, TESTS } from "./project.ts";

const repo = project();
cpSync(`${TESTS}/../examples`, repo.root, { recursive: true });
const printed = async (...args) => JSON.parse((await repo.run(...args)).stdout);
const errors = (ajv, schema, value) => (ajv.validate(schema, value) ? [] : ajv.errors);

test("the manifest and the config", async () => {
  const ajv = new Ajv({ strict: false, logger: false });
  expect(errors(ajv, await printed("schema", "manifest"), await printed("generate", "--stdout"))).toEqual([]);
  const config = await printed("schema", "config");
  expect(errors(ajv, config, Bun.TOML.parse(readFileSync(`${TESTS}/../skills.toml`, "utf8")))).toEqual([]);
  expect(errors(ajv, config, { exclued: [] })).not.toEqual([]);
});

test("SARIF, with a file that does not parse", async () => {
  repo.write("skills/a b#c/SKILL.md", Buffer.from([255, 0]));
  repo.write("skills/d/SKILL.md", "---\ndescription: a: b\n---\n");
  const sarif = await printed("check", "--format", "sarif");
  const schema = JSON.parse(readFileSync(`${TESTS}/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json`, "utf8"));
  expect(errors(addFormats(new AjvDraft4({ strict: false, unicodeRegExp: false })), schema, sarif)).toEqual([]);
  expect(sarif.runs[0].results.map((result) => result.locations[0].physicalLocation.artifactLocation.uri)).toContain("skills/a%20b%23c/SKILL.md");
});
