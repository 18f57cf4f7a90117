// Warm workers and typed tools, through the official client and under each runner.
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect, test } from "bun:test";
import { cpSync, existsSync, mkdirSync, symlinkSync } from "node:fs";
import { connect, eventually } from "./client.ts";
import { install, project, TESTS } from "./project.ts";

const skill = (id, rest, top = "") => `${top}\nexport const skill = { id: "${id}", description: "About ${id}", ${rest} };`;
const settle = () => Bun.sleep(100);

const example = project();
cpSync(`${TESTS}/../examples`, example.root, { recursive: true });

test("the example's database and API answer, and a call is cancelled and edited", async () => {
  const api = Bun.spawn(["node", "apps/api/server.ts"], { cwd: example.root, env: { ...example.env, PORT: "0", BOOKSHOP_TOKEN: "sample-token" } });
  try {
    const url = /http\S+/.exec(new TextDecoder().decode((await api.stdout.getReader().read()).value))[0];
    await using server = await connect(example, "--tool", "low-stock", "--tool", "apps/api:call-*", "--base-url", url);
    const book = { params: { isbn: "9780000000002" } };
    expect(await server.text("apps_api_call_books_isbn", book)).toContain("BOOKSHOP_TOKEN");
    example.write(".env", "BOOKSHOP_TOKEN=sample-token\n");
    expect((await server.tool("apps_api_call_books_isbn", book)).structuredContent.title).toBe("An Example");
    expect((await server.tool("low_stock", { below: 5 })).structuredContent.books).toHaveLength(1);

    const file = "skills/low-stock/index.ts";
    const source = example.read(file);
    const waits = 'fs.writeFileSync("started", ""); await new Promise((end) => ctx.signal.addEventListener("abort", end)); fs.writeFileSync("aborted", ""); const db';
    example.write(file, `import fs from "node:fs";\n${source.replace("const db", waits)}`);
    const stop = new AbortController();
    const call = server.tool("low_stock", { below: 5 }, { signal: stop.signal }).catch(() => "cancelled");
    await eventually(() => existsSync(`${example.root}/started`));
    stop.abort();
    expect(await call).toBe("cancelled");
    await eventually(() => existsSync(`${example.root}/aborted`));

    example.write(file, source.replace("stock <", "stock >"));
    expect((await server.tool("low_stock", { below: 5 })).structuredContent.books[0].stock).toBe(40);
  } finally {
    api.kill();
  }
});

for (const runner of ["bun", "node", "tsx"]) {
  const repo = project({
    "package.json": '{ "type": "module" }',
    "skills.toml": `[run]\ncommand = ["${runner}"]\ncontext = "context.ts"\ntimeout = 3\n`,
    ".env": "\uFEFFGREETING=two words\r\n",
    "context.ts": "export default async () => ({ state: { calls: 0 } });",
    "lib/word.ts": 'export const word: string = "one";',
    "skills/c#/index.ts": skill("c#", "run: (_, ctx) => [word, ++ctx.state.calls, process.env.GREETING]", 'import { word } from "../../lib/word";'),
    "skills/exit/index.ts": skill("exit", "run: () => process.exit(3)"),
    "skills/spin/index.ts": skill("spin", "run() { for (;;); }"),
    "skills/slow/index.ts": skill("slow", 'run: () => new Promise((end) => setTimeout(end, 400, "done"))'),
    "skills/stray/index.ts": skill("stray", 'run() { setTimeout(() => { throw new Error("late"); }, 150); return 1; }'),
    "skills/throws/index.ts": skill("throws", 'run() { throw new RangeError("too far"); }'),
    "lib/sizes.json": '{ "small": 1 }',
    "lib/required.json": '{ "small": 1 }',
    "skills/sizes/index.ts": skill("sizes", "run: () => [bare, typed, required]", `import { createRequire } from "node:module";
      import bare from "../../lib/sizes.json";
      import typed from "../../lib/sizes.json" with { type: "json" };
      const required = createRequire(import.meta.url)("../../lib/required.json");`),
    "skills/plain#/index.ts": skill("plain#", "run: () => 7"),
    "caller.ts": 'import { runSkill } from "./.mandu/skills/runtime.ts";\nconsole.log(await runSkill({ skills: [{ id: "plain#" }] }, "plain#", {}));',
  });

  test(`${runner}: services are made once, an edit is seen, and no call costs another`, async () => {
    await settle();
    await using server = await connect(repo, "--allow-run");
    const run = async (id) => JSON.parse(await server.text("run_skill", { id }));
    expect([await run("c#"), await run("c#")]).toEqual([["one", 1, "two words"], ["one", 2, "two words"]]);
    repo.write("lib/word.ts", 'export const word: string = "two";');
    expect(await run("c#")).toEqual(["two", 1, "two words"]);
    expect(await run("throws")).toMatchObject({ name: "RangeError", message: "too far" });
    expect([await run("stray"), await run("slow")]).toEqual([1, "done"]);
    expect(await Promise.all(["slow", "exit", "spin"].map(run))).toMatchObject(["done", { code: "run_failed" }, { code: "timeout" }]);
  });

  test(`${runner}: JSON is imported with or without an attribute`, async () => {
    const { stdout, stderr } = await repo.run("run", "sizes");
    expect(stderr).toBe("");
    expect(JSON.parse(stdout)).toEqual([{ small: 1 }, { small: 1 }, { small: 1 }]);
  });

  test(`${runner}: runSkill works through a linked output folder`, async () => {
    mkdirSync(`${repo.root}/build/deep/er`, { recursive: true });
    symlinkSync("build/deep/er", `${repo.root}/.mandu`);
    expect((await repo.run("generate")).exit).toBe(0);
    expect(await repo.spawn([runner, "caller.ts"])).toMatchObject({ stdout: "7\n" });
  });
}

const typed = project({
  "package.json": '{ "type": "module", "dependencies": { "zod": "^4.1" } }',
  "skills/find/index.ts": skill("findBook", "readOnly: true, input: z.object({ n: z.number().nullable(), pair: z.tuple([z.string(), z.date()]).optional() }), output: z.object({ text: z.string() }), run: ({ n }) => ({ text: 'x'.repeat(n) })", 'import { z } from "zod";'),
  "skills/twice/index.ts": skill("read-skill", 'input: { type: "number" }, run: (n) => n * 2'),
  "skills/wipe/index.ts": skill("wipe", "run: () => 1"),
  "skills/secret/index.ts": skill("find-secret", "disableModelInvocation: true, run: () => 1"),
  "spec/seeds/001_a.seed.ts": "export default {};",
  "runs.test.ts": `import { expect, test } from "vitest";
    import { runSkill } from "./.mandu/skills/runtime.ts";
    import manifest from "./.mandu/skills/manifest.json";
    test("runs", async () => expect(await runSkill(manifest, "findBook", { n: 1 })).toEqual({ text: "x" }));`,
});
install(typed);

test("a typed tool has its schemas and hints, and nothing else can run", async () => {
  await using server = await connect(typed, "--tool", "find*", "--tool", "read-*");
  const tools = (await server.client.listTools()).tools;
  const ajv = addFormats(new Ajv({ strict: true }));
  for (const { inputSchema, outputSchema = {} } of tools) [inputSchema, outputSchema].forEach((schema) => ajv.compile(schema));
  const [find, twice, ...others] = tools.filter((tool) => tool.title);
  expect([find.name, find.annotations.readOnlyHint, twice.annotations.destructiveHint, others]).toEqual(["find_book", true, true, []]);
  expect((await server.tool("find_book", { n: "2" })).structuredContent).toEqual({ text: "xx" });
  expect(await server.text("find_book", { n: 1e6 })).toContain("The result was cut");
  expect(await server.text("find_book", { n: true })).toContain("SKILL_E003");
  expect(await server.text(twice.name, { input: 4 })).toBe("8");
  for (const name of ["wipe", "run_skill"]) expect(await server.tool(name, { id: "wipe" }).catch(() => "refused")).toBe("refused");
});

test("runSkill works under Vitest with no warning", async () => {
  await typed.run("generate");
  const { exit, stdout, stderr } = await typed.spawn(["node", `${TESTS}/node_modules/vitest/vitest.mjs`, "run"]);
  expect([exit, stderr, /warn/i.test(stdout)]).toEqual([0, "", false]);
});

test("a bare shape is checked as an object, and services may be an instance with private fields", async () => {
  typed.write("skills.toml", '[run]\ncontext = "context.ts"\n');
  typed.write("context.ts", "export default new (class { #n = 2; get factor() { return this.#n; } times(n) { return n * this.#n; } })();");
  typed.write("skills/shape/index.ts", skill("shape", "input: { n: z.number(), m: z.number().default(1) }, run: ({ n, m }, ctx) => [ctx.times(n), ctx.factor, m]", 'import { z } from "zod";'));
  expect(JSON.parse((await typed.run("run", "shape", "--input", '{"n": 4}')).stdout)).toEqual([8, 2, 1]);
  expect((await typed.run("run", "shape", "--input", '{"n": "4"}')).stderr).toContain("/n");
  const { skills } = JSON.parse((await typed.run("generate", "--stdout")).stdout);
  expect(skills.find(({ id }) => id === "shape").input).toMatchObject({ type: "object", required: ["n"] });
});
