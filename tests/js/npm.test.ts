// The npm packages, packed from the built files and installed outside the checkout.
import { beforeAll, expect, test } from "bun:test";
import { chmodSync, readdirSync, renameSync, writeFileSync } from "node:fs";
import { project, SKILLMAP, skillMd, TESTS } from "./project.ts";

const repo = project({
  "package.json": '{ "scripts": { "lint": "true" } }',
  "skills.toml": 'scanners.openapi.library = "skillmap:openapi"\nscanners.package-scripts.library = "skillmap:package-scripts"\n',
  "openapi.json": '{ "openapi": "3.1.0", "paths": { "/a": { "get": {} } } }',
  "skills/coding/File_Ops/SKILL.md": "---\r\nname: File Ops\r\ndescription: Move files.\r\naliases: fo, mover\r\nlicense: MIT\r\n---\r\n\r\nRename with care.\r\nThen $ARGUMENTS.\r\n",
  "skills/coding/File_Ops/references/notes.md": "",
  "skills/coding/File_Ops/.env": "KEY=1",
  "skills/coding/File_Ops/references/inner/SKILL.md": skillMd("inner"),
  "skills/team/skills/deploy/SKILL.md": skillMd("deploy", "disable-model-invocation: true\n"),
  "skills/same/SKILL.md": skillMd("same"),
  "../odd/wide/SKILL.md": `${skillMd("wide")}Café\r分析 😀`,
  "../odd/empty/SKILL.md": "---\ndescription: Empty.\n---\n",
  "skills/loose.md": skillMd("loose"),
  "skills/README.md": "# Skills\n",
  "skills/broken/SKILL.md": "---\nname: broken\n---\n",
  "skills/.hidden/SKILL.md": skillMd("hidden"),
  "skills/ignored/SKILL.md": skillMd("ignored"),
  "skills/.gitignore": "ignored\n",
  "../home/same/SKILL.md": skillMd("same"),
  "../home/namesake/SKILL.md": skillMd("deploy"),
});
const platformFolder = `${repo.root}/node_modules/skillmap-${process.platform}-${process.arch}`;

beforeAll(async () => {
  const packed = `${repo.root}/../packed`;
  expect(await repo.spawn(["node", `${TESTS}/../npm/pack.js`, SKILLMAP, packed])).toMatchObject({ exit: 0 });
  const tarballs = readdirSync(packed).map((name) => `${packed}/${name}`);
  expect(await repo.spawn(["npm", "install", "--offline", ...tarballs])).toMatchObject({ exit: 0 });
  expect(await repo.spawn(["npm", "ci", "--offline"])).toMatchObject({ exit: 0 });
});

test("npx and bunx run the command, with both plugins and no trust", async () => {
  expect((await repo.spawn(["npx", "--offline", "skillmap", "list"])).stdout).toMatch(/get-a[^]*script-lint/);
  expect((await repo.spawn(["bunx", "--no-install", "skillmap", "show", "get-a"])).exit).toBe(0);
  expect((await repo.spawn(["npx", "--offline", "skillmap", "show", "none"])).exit).toBe(1);
});

test("the launcher explains a binary that cannot start", async () => {
  const binary = `${platformFolder}/skillmap`;
  const launch = () => repo.spawn(["node", "node_modules/skillmap/skillmap.js"]);
  renameSync(binary, `${binary}.kept`);
  const failures = [await launch()];
  writeFileSync(binary, "#!/no/such/loader\n");
  failures.push(await launch());
  chmodSync(binary, 0o755);
  failures.push(await launch());
  renameSync(`${binary}.kept`, binary);
  for (const [index, cause] of ["is missing", "Make it executable", "cannot start"].entries()) {
    expect(failures[index]).toMatchObject({ exit: 3, stderr: expect.stringMatching(new RegExp(`^error: .*${cause}.*\\n$`)) });
  }
});

const NAMES = "{ loadSkills, loadProject, findSkillByName, formatSkillCatalog, formatSkillInvocation, searchSkills }";
const PROGRAM = `(async () => {
  const loaded = await loadSkills([{ dir: "../home", source: "user" }, "missing", { dir: "./skills/", source: "project" }, "package.json"]);
  const copies = [...structuredClone(loaded.skills), { name: "Built By Hand", description: "Bake <bread>.", content: "Knead the dough.", aliases: undefined, other() {} }];
  const failure = async (call) => { try { await call(); } catch (error) { return error instanceof Error && error.message; } };
  const [hit] = searchSkills(copies, "kneading dough");
  console.log(JSON.stringify({
    loaded,
    found: ["coding/file_ops", "/file_ops", "FILE OPS", "file-ops", "mover", "built-by-hand", "deploy", "none", ""].map((name) => copies.indexOf(findSkillByName(copies, name))),
    odd: (await loadSkills("../odd")).skills.map(({ content }) => content),
    isUndefined: findSkillByName([], "a") === undefined,
    catalog: formatSkillCatalog(copies),
    short: formatSkillCatalog(copies, { maxChars: 600 }).length,
    invocations: [formatSkillInvocation(copies[2], "tidy"), formatSkillInvocation(copies.at(-1), "Now.")],
    hit: { ...hit, skill: copies.indexOf(hit.skill) },
    whole: await loadProject("."),
    failures: await Promise.all([
      () => loadSkills(5), () => loadSkills([{ dir: "a", source: "team" }]), () => loadProject("missing"), () => findSkillByName([null], "a"),
      () => findSkillByName([{ name: "a", aliases: "b" }], "a"), () => formatSkillCatalog([], { maxChars: -1 }), () => formatSkillInvocation(), () => searchSkills([]),
    ].map(failure)),
  }));
})();`;
repo.write("program.mjs", `import ${NAMES} from "skillmap";\n${PROGRAM}`);
repo.write("program.cjs", `const ${NAMES} = require("skillmap");\n${PROGRAM}`);

for (const command of [["node", "program.mjs"], ["node", "program.cjs"], ["bun", "program.mjs"], ["bun", "program.cjs"]]) {
  test(`the library works in ${command.join(" ")}`, async () => {
    const { stdout, stderr } = await repo.spawn(command);
    expect(stderr).toBe("");
    const { loaded, odd, found, isUndefined, catalog, short, invocations, hit, whole, failures } = JSON.parse(stdout);
    expect(loaded.skills.map(({ name, source }) => `${source} ${name}`)).toEqual([
      "user namesake", "user same", "project coding/file_ops", "project coding/file_ops/references/inner", "project loose", "project team/skills/deploy",
    ]);
    expect(loaded.skills[2]).toEqual({
      name: "coding/file_ops", displayName: "File Ops", description: "Move files.", content: "Rename with care.\nThen $ARGUMENTS.",
      filePath: "skills/coding/File_Ops/SKILL.md", baseDir: "skills/coding/File_Ops", slashName: "file_ops",
      disableModelInvocation: false, aliases: ["fo", "mover"], source: "project",
    });
    expect(odd).toEqual(["", "Body of wide\nCafé\n分析 😀"]);
    const message = expect.any(String);
    expect(loaded.diagnostics).toEqual([
      { type: "warning", code: "file_info_failed", message, path: "package.json" },
      { type: "warning", code: "invalid_metadata", message, path: "skills/broken/SKILL.md" },
      { type: "collision", code: "collision", message, path: "skills/same/SKILL.md", winnerPath: "../home/same/SKILL.md", loserPath: "skills/same/SKILL.md" },
    ]);
    expect([found, isUndefined]).toEqual([[2, 2, 2, 2, 2, 6, 0, -1, -1], true]);
    expect(catalog).toContain("Bake &lt;bread&gt;.");
    expect(catalog).not.toContain("team/skills/deploy");
    expect(short).toBeWithin(100, 601);
    expect(invocations[0]).toMatch(/Then tidy\.[^]*references\/notes\.md/);
    expect(invocations[0]).not.toContain(".env");
    expect(invocations[1]).toMatch(/Knead the dough\.[^]*Now\./);
    expect(hit).toMatchObject({ skill: 6, line: "Knead the dough.", weak: false });
    expect(whole.skills.find(({ name }) => name === "get-a")).toMatchObject({ filePath: `${repo.root}/openapi.json`, content: expect.stringContaining("skillmap run :get-a") });
    expect(whole.skills.map(({ name }) => name)).toContain("skills/team:deploy");
    expect(failures.map((text) => /`(\w+)`/.exec(text)?.[1])).toEqual(["dirs", "source", "root", "skills", "aliases", "maxChars", "skill", "query"]);
  });
}

test("the types are exact from both kinds of module", async () => {
  const source = `import { findSkillByName, loadSkills, searchSkills, type Skill } from "skillmap";
    export async function use(): Promise<Skill | undefined> {
      const { skills } = await loadSkills([{ dir: "skills", source: "project" }, "more"]);
      // @ts-expect-error
      await loadSkills([{ dir: "skills", source: "team" }]);
      searchSkills([{ name: "a", mine: 1 }], "a")[0]?.skill.mine.toFixed();
      return findSkillByName(skills, "a");
    }`;
  for (const name of ["typed.mts", "typed.cts"]) repo.write(name, source);
  expect(await repo.spawn(["tsc", "--noEmit", "--strict", "--module", "nodenext", "typed.mts", "typed.cts"])).toMatchObject({ exit: 0, stdout: "" });
});
