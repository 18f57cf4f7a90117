// Generated skills against tsc, a real HTTP server, and a stand-in for Mandu's CLI.
import { afterAll, beforeAll, expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { dirname } from "node:path";
import { project, SKILLMAP, TESTS } from "./project.ts";

const HOSTILE = 'a"b\'c`d${process.exit(9)}*/ \\ \u2028\u2029\n</script>';
const contract = (pattern, request) =>
  `// Pattern: ${pattern}\nimport { z } from "zod";\nexport default { description: ${JSON.stringify(HOSTILE)}, request: ${request}, response: { 200: z.object({ url: z.string() }) } };`;
const plugin = (name) => `[scanners.${name}]\nlibrary = "${dirname(SKILLMAP)}/skillmap_${name}"\n`;

const repo = project({
  "skills.toml": plugin("openapi") + plugin("package_scripts"),
  "package.json": '{ "type": "module", "scripts": { "lint": "echo linted" } }',
  "openapi.yaml": "openapi: 3.1.0\npaths:\n  /pets/{id}:\n    get: { operationId: getPet }\n",
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      strict: true, exactOptionalPropertyTypes: true, noUncheckedIndexedAccess: true, noEmit: true, target: "es2022", module: "preserve", types: [],
      paths: { "@mandujs/skills": ["./.mandu/skills/runtime.ts"] },
    },
    include: ["src", ".mandu/skills/**/*"],
  }),
  "skills/welcome/index.ts": `import type { Skill } from "@mandujs/skills";
    export const skill: Skill<{ email: string }, { sent: boolean }> = {
      id: "welcome", description: "Greet by mail.",
      input: { type: "object", properties: { email: { type: "string", format: "email" } }, required: ["email"] },
      async run({ email }, ctx) { await ctx.resolve("post")(email); return { sent: true }; },
    };`,
  "skills/noisy/index.ts": `export const skill = { id: "noisy", description: "Logs.", run(input: unknown) { console.log("noise"); return input; } };`,
  "skills/parsed/index.ts": `import { z } from "zod";
    const input = z.object({ limit: z.number().default(10), word: z.string().refine((text) => text !== "no") });
    export const skill = { id: "parsed", description: "Parses.", input, run: (given: z.infer<typeof input>) => given };`,
  "spec/contracts/secure.contract.ts": contract("/secure", '{ GET: { headers: z.object({ "x-key": z.string() }) } }'),
  "skills/read-me/SKILL.md": "---\ndescription: Read.\n---\n",
  "src/caller.ts": `import { runSkill } from "@mandujs/skills";
    import manifest from "../.mandu/skills/manifest.json";
    const result = await runSkill(manifest, "welcome", { email: "a@b.co" }, { post: console.log });
    console.log(result.sent satisfies boolean);
    export async function typed(): Promise<string> {
      await runSkill(manifest, "parsed", { word: "the limit has a default" });
      // @ts-expect-error
      await runSkill(manifest, "parsed", { limit: 1 });
      // @ts-expect-error
      await runSkill(manifest, "welcom", { email: "a@b.co" });
      // @ts-expect-error
      await runSkill(manifest, "call-items", { params: { id: 1, idx: "2" } });
      return (await runSkill(manifest, "call-items", { params: { id: "1", idx: "2" } })).url;
    }`,
  "spec/contracts/items.contract.ts": contract(
    "/items/:id/:idx/:rest*?",
    "{ PUT: { query: z.object({ tag: z.array(z.string()).optional() }), body: z.unknown(), headers: z.record(z.string()) } }",
  ),
  "spec/contracts/lost.contract.ts": contract("", "{ GET: {} }"),
  "it's `${x}`*/spec/seeds/001_\"q`${y}.seed.ts": "export default {};",
  "shop/package.json": '{ "dependencies": { "@mandujs/core": "*" } }',
  "shop/app/page.tsx": "",
  "shop/spec/seeds/001_a.seed.ts": "export default { env: ['dev', 'prod'] };",
});
repo.write(
  "node_modules/.bin/mandu",
  `#!/usr/bin/env node
  const args = process.argv.slice(2);
  if (args.includes("--env=prod") && process.env.MANDU_DB_SEED_PROD_CONFIRM !== "yes") process.exit(4);
  const dryRun = args.includes("--dry-run");
  const applied = process.env.NOTHING_TO_DO || dryRun ? [] : args;
  console.log("a notice\\n" + JSON.stringify({ env: "dev", applied, skipped: [], dryRun, args, cwd: process.cwd() }));`,
  0o755,
);

symlinkSync(`${TESTS}/node_modules/zod3`, `${repo.root}/node_modules/zod`);

const server = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  async fetch(request) {
    const url = request.url.slice(server.url.origin.length);
    if (url.includes("slow")) await new Promise(() => {});
    const echo = { url, method: request.method, key: request.headers.get("x-key"), body: await request.text() };
    return Response.json(echo, { status: url.includes("gone") ? 410 : 200 });
  },
});
afterAll(() => server.stop(true));

const run = (id, input = {}, ...more) => repo.run("run", id, "--allow-plugins", "--input", JSON.stringify(input), ...more);
let call;
beforeAll(async () => {
  expect((await repo.run("generate", "--allow-plugins")).exit).toBe(0);
  const { runSkill } = await import(`${repo.root}/.mandu/skills/runtime.ts`);
  const manifest = JSON.parse(repo.read(".mandu/skills/manifest.json"));
  call = (id, input, ctx) => runSkill(manifest, id, input, { baseUrl: `${server.url}v1/`, ...ctx }).catch((error) => error);
});

test("the output passes tsc --strict, and a caller runs through the paths line", async () => {
  expect(await repo.spawn(["tsc", "-p", "."])).toMatchObject({ exit: 0, stdout: "" });
  expect((await repo.spawn(["bun", "--no-install", "src/caller.ts"])).stdout).toBe("a@b.co\ntrue\n");
});

test("users' text stays text", async () => {
  expect((await import(`${repo.root}/.mandu/skills/generated/call-items.ts`)).skill.description).toBe(HOSTILE);
  expect((await call("it's `${x}`*:seed-001_-q-y")).applied).toContain('--file=001_"q`${y}.seed.ts');
});

test("bad input names its field and runs nothing", async () => {
  expect(await call("welcome", { email: "nope" })).toMatchObject({ code: "SKILL_E003", field: "/email" });
  expect(await call("call-items", { params: { id: "..", idx: "2" } })).toMatchObject({ code: "SKILL_E003", field: "/params/id" });
  expect(await call("shop:generate-page", { path: "--ai=x" })).toMatchObject({ code: "SKILL_E003", field: "/path" });
  expect(await call("shop:generate-page", { path: "../../x" })).toMatchObject({ code: "SKILL_E003", field: "/path" });
  expect(await call("shop:generate-resource", { name: "a", fields: ["a:string"], dryRun: true })).toMatchObject({ field: "/dryRun" });
  expect(await call("shop:seed-001_a", { env: "staging" })).toMatchObject({ code: "SKILL_E003", field: "/env" });
});

test("a zod input is applied, and a shared header counts", async () => {
  expect(await call("parsed", { word: "yes" })).toEqual({ limit: 10, word: "yes" });
  expect(await call("parsed", { word: "no" })).toMatchObject({ code: "SKILL_E003", field: "/word" });
  expect(await call("call-secure", {}, { headers: { "X-Key": "k" } })).toMatchObject({ key: "k" });
  expect(await call("call-secure", {})).toMatchObject({ code: "SKILL_E003", field: "/headers" });
});

test("a request is encoded, and fails with its status or a timeout", async () => {
  const input = { params: { id: ":idx/?", idx: "2", rest: "a b/c" }, query: { tag: ["x&y", "z"] }, body: 0, headers: { "x-key": "k" } };
  const url = "/v1/items/%3Aidx%2F%3F/2/a%20b/c?tag=x%26y&tag=z";
  expect(await call("call-items", input)).toEqual({ url, method: "PUT", key: "k", body: "0" });
  expect(await call("call-items", { params: { id: "gone", idx: "2" } })).toMatchObject({ status: 410, body: { method: "PUT" } });
  expect(await call("call-items", { params: { id: "slow", idx: "2" } }, { timeout: 50 })).toMatchObject({ code: "timeout" });
  expect((await call("call-lost")).message).toContain("routes");
});

test("a command gets an argv in its own package", async () => {
  const { stdout } = await call("shop:generate-resource", { name: "post", fields: ["title:string", "at:date?"], force: true });
  const applied = ["generate", "resource", "post", "--fields=title:string,at:date?", "--force"];
  expect(JSON.parse(stdout.split("\n")[1])).toMatchObject({ applied, cwd: `${repo.root}/shop` });
  expect((await call("shop:generate-page", { path: "a", diff: true })).stdout).toContain('"--diff","--dry-run"');
  expect((await call("shop:generate-page", { path: "$(touch x); y" })).stdout).toContain('"$(touch x); y"');
});

test("a seed tells applied from nothing ran, and keeps the confirmation", async () => {
  expect(await call("shop:seed-001_a")).toMatchObject({ status: "applied", applied: ["db", "seed", "--file=001_a.seed.ts", "--json"] });
  expect(await call("shop:seed-001_a", {}, { env: { NOTHING_TO_DO: "1" } })).toMatchObject({ status: "nothing-ran" });
  expect(await call("shop:seed-001_a", { dryRun: true })).toMatchObject({ status: "dry-run" });
  expect((await call("shop:seed-001_a", { env: "prod" })).message).toContain("MANDU_DB_SEED_PROD_CONFIRM");
});

test("skillmap run prints only the result", async () => {
  expect(await run("noisy", [1])).toMatchObject({ exit: 0, stdout: "[\n  1\n]\n", stderr: "noise\n" });
  const piped = await repo.spawn([SKILLMAP, "run", "noisy", "--allow-plugins", "--input", "-"], { stdin: Buffer.from("7") });
  expect(piped.stdout).toBe("7\n");
  expect(JSON.parse((await run("getPet", { params: { id: "9" } }, "--base-url", server.url.href)).stdout).url).toBe("/pets/9");
  expect(JSON.parse((await run("script-lint")).stdout).stdout).toContain("linted");
  repo.write("../.agents/skills/mine/index.ts", 'export const skill = { id: "mine", description: "M", run: () => 5 };');
  expect((await run("mine")).stdout).toBe("5\n");
});

test("skillmap run says why it cannot", async () => {
  const fails = (text) => ({ exit: 1, stdout: "", stderr: expect.stringContaining(text) });
  expect(await run("welcome")).toMatchObject(fails("SKILL_E003"));
  expect(await run("read-me")).toMatchObject(fails("skillmap invoke"));
  expect(await repo.spawn([SKILLMAP, "run", "noisy", "--allow-plugins"], { env: { HOME: repo.env.HOME } })).toMatchObject(fails("install Bun"));
});
