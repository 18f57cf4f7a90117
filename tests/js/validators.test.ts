// Each validator against itself: a call is taken exactly if the module's own schema takes its input.
import { expect, test } from "bun:test";
import { Value } from "typebox/value";
import { connect } from "./client.ts";
import { chance, install, project } from "./project.ts";

const SCHEMAS = Number(process.env.SCHEMAS ?? 25);
const { below, pick } = chance(Number(process.env.SEED ?? 1));
const LIBRARIES = {
  zod: ['import { z } from "zod";', "z.string().min(2)", "z.number().int().max(5)", 'z.enum(["a", "ab"])', "z.number().refine((n) => n % 2 === 0)"],
  valibot: ['import * as v from "valibot";', "v.pipe(v.string(), v.minLength(2))", "v.pipe(v.number(), v.integer(), v.maxValue(5))", 'v.picklist(["a", "ab"])', "v.pipe(v.number(), v.check((n) => n % 2 === 0))"],
  arktype: ['import { type } from "arktype";', 'type("string >= 2")', 'type("number.integer <= 5")', `type("'a' | 'ab'")`, 'type("number").narrow((n) => n % 2 === 0)'],
  typebox: ['import T from "typebox";', "T.String({ minLength: 2 })", "T.Integer({ maximum: 5 })", 'T.Enum(["a", "ab"])', "T.Refine(T.Number(), (n) => n % 2 === 0)"],
};
const COMBINED = {
  zod: { list: (a) => `z.array(${a})`, either: (a, b) => `z.union([${a}, ${b}])`, object: (a, b) => `z.object({ a: ${a}, b: ${b}.optional() })` },
  valibot: { list: (a) => `v.array(${a})`, either: (a, b) => `v.union([${a}, ${b}])`, object: (a, b) => `v.object({ a: ${a}, b: v.optional(${b}) })` },
  arktype: { list: (a) => `${a}.array()`, either: (a, b) => `${a}.or(${b})`, object: (a, b) => `type({ a: ${a}, "b?": ${b} })` },
  typebox: { list: (a) => `T.Array(${a})`, either: (a, b) => `T.Union([${a}, ${b}])`, object: (a, b) => `T.Object({ a: ${a}, b: T.Optional(${b}) })` },
};
const LEAVES = [["ab", "abc", "a"], [2, 4, 6], ["a", "ab", "b"], [2, 4, 3]];

/** The code of a schema, and a maker of values that lie near it. */
function schema(library, depth, kind = pick(["leaf", "list", "either", "object"])) {
  if (depth === 0 || kind === "leaf") {
    const leaf = below(LEAVES.length);
    return { code: LIBRARIES[library][leaf + 1], sample: () => pick(below(8) ? LEAVES[leaf] : [null, 1.5, "", {}]) };
  }
  const [a, b] = [schema(library, depth - 1), schema(library, depth - 1)];
  const sample = {
    list: () => Array.from({ length: below(3) }, a.sample),
    either: () => pick([a, b]).sample(),
    object: () => ({ a: a.sample(), b: below(2) ? b.sample() : undefined }),
  };
  return { code: COMBINED[library][kind](a.code, b.code), sample: sample[kind] };
}

for (const [library, [imports]] of Object.entries(LIBRARIES)) {
  const repo = project({ "package.json": '{ "type": "module" }' });
  install(repo);

  test(library, async () => {
    const schemas = Array.from({ length: SCHEMAS }, () => schema(library, 3, "object"));
    for (const [index, { code }] of schemas.entries()) {
      repo.write(`skills/s${index}/index.ts`, `${imports}\nexport const skill = { id: "s${index}", description: "D", input: ${code}, run: () => "ran" };`);
    }
    await using client = await connect(repo, "--allow-run");
    const tally = { accepted: 0, rejected: 0 };
    for (const [index, { code, sample }] of schemas.entries()) {
      const { input: real } = (await import(`${repo.root}/skills/s${index}/index.ts`)).skill;
      for (let round = 0; round < 30; round++) {
        const input = JSON.parse(JSON.stringify(sample()));
        const isValid = library === "typebox" ? Value.Check(real, input) : !real["~standard"].validate(input).issues;
        // The first value goes through `run`, and the others through a warm worker.
        const said = round === 0
          ? Object.values(await repo.run("run", `s${index}`, "--input", JSON.stringify(input))).join("")
          : await client.text("run_skill", { id: `s${index}`, input });
        expect(said, `${code} on ${JSON.stringify(input)}`).toContain(isValid ? '"ran"' : "SKILL_E003");
        tally[isValid ? "accepted" : "rejected"] += 1;
      }
    }
    expect(Math.min(tally.accepted, tally.rejected)).toBeGreaterThan(SCHEMAS * 5);
  });
}

const dated = project({
  "package.json": '{ "type": "module" }',
  ...Object.fromEntries(
    Object.entries({ zod: "z.object({ at: z.date() })", valibot: "v.object({ at: v.date() })", arktype: 'type({ at: "Date" })' }).map(([library, input]) => [
      `skills/${library}/index.ts`,
      `${LIBRARIES[library][0]}\nexport const skill = { id: "${library}", description: "D", input: ${input}, run: ({ at }) => at.getUTCFullYear() };`,
    ]),
  ),
  "skills/out/index.ts": `import { z } from "zod";
    export const skill = { id: "out", description: "D", input: z.object({ a: z.unknown(), b: z.string().optional(), c: z.string().optional() }),
      output: z.object({ a: z.number() }), run: ({ a }) => ({ a, password: "x" }) };`,
});
install(dated);

test("a date arrives as a Date, every bad field is listed, and output is held to its schema", async () => {
  const run = (id, input) => dated.run("run", id, "--input", JSON.stringify(input));
  for (const id of ["zod", "valibot", "arktype"]) {
    expect((await run(id, { at: "2027-01-31T09:00:00Z" })).stdout).toBe("2027\n");
    expect((await run(id, { at: "2027-02-30" })).stderr).toContain("/at");
  }
  expect(JSON.parse((await run("out", { a: 1 })).stdout)).toEqual({ a: 1 });
  expect((await run("out", { a: "1" })).stderr).toContain("bad_output");
  expect((await run("out", { a: 1, b: 1, c: 1 })).stderr).toMatch(/\/b .*\/c /);
});
