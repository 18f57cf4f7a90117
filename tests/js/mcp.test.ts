// The built binary, driven by the official client in both protocol eras.
import { Client } from "@modelcontextprotocol/client";
import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import Ajv from "ajv";
import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { rmSync, symlinkSync } from "node:fs";
import { eventually } from "./client.ts";
import { project, SKILLMAP, skillMd } from "./project.ts";

const BINARY = Buffer.from([0, 255, 13, 10, 128]);
const LONG = "A line with é in it.\n".repeat(5000);
const FORBIDDEN = ["../../secret", "%2e%2e/%2e%2e/secret", "..%2F..%2Fsecret", "/etc/passwd", "out", ".env", "private.key", "manual/SKILL.md", "old/SKILL.md"];

function fixture() {
  const repo = project({
    "package.json": '{ "name": "shop", "version": "1.2.0" }',
    ".gitignore": "*.key\n",
    secret: "hidden",
    "../outside": "hidden",
    "skills/pdf/SKILL.md": skillMd("pdf", "version: 1.10\n").replaceAll("\n", "\r\n"),
    "skills/typed/SKILL.md": skillMd("typed", "metadata:\n  version: 1.10\n"),
    "skills/数据/SKILL.md": skillMd("数据"),
    "skills/marked/SKILL.md": `\uFEFF${skillMd("marked")}`,
    "skills/pdf/assets/a b.bin": BINARY,
    "skills/pdf/.env": "hidden",
    "skills/pdf/private.key": "hidden",
    "skills/pdf/manual/SKILL.md": skillMd("manual", "disable-model-invocation: true\n"),
    "skills/pdf/old/SKILL.md": skillMd("old", "disable-model-invocation: true\n"),
    ".ziva/skills/pdf/old/SKILL.md": skillMd("old", "disable-model-invocation: true\n"),
    "@acme/web/skills/other/SKILL.md": skillMd("pdf"),
    "skills/loose/SKILL.md": "---\nname: Not Standard\ndescription: Use when: needed\n---\nLoose body\n",
    "skills/loose/long.md": LONG,
    "skills/double/index.ts": 'export const skill = { id: "double", description: "Twice", input: { type: "number" }, run: (n) => n * 2 };',
  });
  symlinkSync("../../../outside", `${repo.root}/skills/pdf/out`);
  for (let number = 0; number < 400; number++) repo.write(`many/skills/s${number}/SKILL.md`, skillMd(`s${number}`));
  return repo;
}

for (const [era, mode] of [["legacy", "legacy"], ["modern", { pin: "2026-07-28" }]]) {
  describe(era, () => {
    const repo = fixture();
    const changes = [];
    const listChanged = { prompts: { autoRefresh: false, debounceMs: 0, onChanged: () => changes.push("prompts") } };
    const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode }, listChanged });
    const tool = (name, input = {}) => client.callTool({ name, arguments: input });
    const text = async (name, input) => (await tool(name, input)).content[0].text;
    beforeAll(async () => {
      await repo.run("generate");
      const server = { command: SKILLMAP, args: ["serve", "--allow-run"], cwd: repo.root, env: repo.env, stderr: "ignore" };
      await client.connect(new StdioClientTransport(server));
    });
    afterAll(() => client.close());

    test("the brief pages through the manifest, less what is for people only", async () => {
      const pages = [JSON.parse(await text("mandu.ai.brief"))];
      while (pages.at(-1).nextCursor) pages.push(JSON.parse(await text("mandu.ai.brief", { cursor: pages.at(-1).nextCursor })));
      const expected = JSON.parse(repo.read(".mandu/skills/manifest.json")).skills.filter((skill) => !skill.disableModelInvocation);
      expect(expected).toMatchObject(pages.flatMap((page) => page.skills));
      expect([pages[0].title, pages.length > 1]).toEqual(["shop @ 1.2.0", true]);
    });

    test("the tools search, read and run", async () => {
      expect(JSON.parse(await text("search_skills", { query: "twice" })).skills[0].id).toBe("double");
      expect(await text("read_skill", { id: "loose" })).toContain("Loose body");
      const file = await tool("read_skill_file", { id: "pdf", path: "assets/a b.bin" });
      expect(Buffer.from(file.content[0].resource.blob, "base64")).toEqual(BINARY);
      expect(await text("run_skill", { id: "double", input: 4 })).toBe("8");
      expect(await tool("run_skill", { id: "double", input: "four" })).toMatchObject({ isError: true, structuredContent: { code: "SKILL_E003" } });
    });

    test("the model is told what there is, and every schema is plain and strict", async () => {
      const { tools } = await client.listTools();
      for (const told of [client.getInstructions(), tools.find((one) => one.name === "search_skills").description]) {
        expect([told.includes("many:* (400)"), Buffer.byteLength(told) <= 2000]).toEqual([true, true]);
      }
      for (const { inputSchema } of tools) {
        new Ajv({ strict: true }).compile(inputSchema);
        for (const parameter of Object.values(inputSchema.properties)) expect(parameter.type).toBeString();
      }
    });

    test("loose arguments are taken as they were meant", async () => {
      expect(JSON.parse(await text("search_skills", { query: "about", limit: "3" })).skills).toHaveLength(3);
      expect(await text("mandu_ai_brief", { cursor: "" })).toBe(await text("mandu.ai.brief", { cursor: null }));
      expect(await text("run_skill", { id: "double", input: "4" })).toBe("8");
    });

    test("long text comes in pages, and a sibling's path gives its id", async () => {
      let [whole, cursor] = ["", ""];
      do {
        const [, page, next] = /^([^]*?)(?:\n\[This is up to.*cursor "(\d+)"\.\])?$/.exec(await text("read_skill_file", { id: "loose", path: "long.md", cursor }));
        expect(Buffer.byteLength(page)).toBeLessThanOrEqual(24_000);
        [whole, cursor] = [whole + page, next];
      } while (cursor);
      expect(whole).toBe(LONG);
      expect(await text("read_skill_file", { id: "loose", path: "../pdf/SKILL.md" })).toContain("the skill `pdf`");
    });

    test("a skill for people only has a prompt and nothing else", async () => {
      const prompt = await client.getPrompt({ name: "pdf/manual", arguments: { arguments: "now" } });
      expect(prompt.messages[0].content.text).toContain("User: now");
      expect((await tool("read_skill", { id: "pdf/manual" })).isError).toBe(true);
      expect((await text("search_skills", { query: "manual" })) + (await text("read_skill", { id: "pdf" }))).not.toContain("manual");
    });

    test("the extension lists what passes its rules, with exact bytes", async () => {
      const extension = new SkillsClient(client);
      const { skills } = await extension.list();
      expect(skills.length).toBe(402);
      const { skill } = await extension.get("skill://pdf/SKILL.md");
      expect(skill.resources.map((file) => file.uri)).toEqual(["skill://pdf/SKILL.md", "skill://pdf/assets/a%20b.bin"]);
      for (const one of [skill, skills[0]]) for (const file of one.resources) await extension.read(one, file.uri);
      expect((await extension.readDirectory("skill://pdf")).resources.map((child) => child.name)).toEqual(["pdf", "assets"]);
    });

    test("nothing outside a skill, or held back inside it, can be read", async () => {
      for (const path of [...FORBIDDEN, `${repo.root}/secret`]) {
        expect((await tool("read_skill_file", { id: "pdf", path })).isError).toBe(true);
        expect(await client.readResource({ uri: `skill://pdf/${path}` }).catch((error) => error)).toBeInstanceOf(Error);
      }
    });

    test("changes are served and announced, and a broken config keeps the last index", async () => {
      repo.write("skills/fresh/SKILL.md", skillMd("fresh"));
      await eventually(async () => changes.length > 0 && !(await tool("read_skill", { id: "fresh" })).isError);
      repo.write("skills.toml", "not toml");
      rmSync(`${repo.root}/skills/loose`, { recursive: true });
      await eventually(async () => !(await text("search_skills", { query: "loose" })).includes("loose"));
      expect(await text("read_skill", { id: "fresh" })).toContain("Body of fresh");
    });
  });
}

const plain = fixture();

test("a malformed request gets an error, the server goes on, and nothing runs unasked", async () => {
  const request = (id, method, params) => JSON.stringify({ jsonrpc: "2.0", id, method, params });
  const lines = [
    request(0, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "test", version: "1" } }),
    "{ not json",
    request(1, "tools/call", { name: "run_skill", arguments: { id: "double", input: 1 } }),
    request(2, "skills/list", { cursor: "nonsense" }),
    request(3, "no/such"),
    request(4, "resources/read", { uri: 5 }),
    request(6, "tools/call", 3),
    request(5, "tools/list"),
  ];
  const { exit, stdout } = await plain.spawn([SKILLMAP, "serve"], { stdin: Buffer.from(`${lines.join("\n")}\n`) });
  const replies = stdout.trim().split("\n").map((line) => JSON.parse(line));
  const reply = (id) => replies.find((one) => one.id === id);
  expect([exit, ...[null, 1, 2, 3, 4, 6].map((id) => reply(id).error.code)]).toEqual([0, -32700, -32602, -32602, -32601, -32602, -32600]);
  expect(reply(5).result.tools.map((one) => one.name)).toEqual(["mandu_ai_brief", "search_skills", "read_skill", "read_skill_file"]);
});
