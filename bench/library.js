// Times the Node library beside pi's loader: node library.js PACKAGES FOLDER
// PACKAGES is a folder in which both are installed. It prints one row of Markdown.
import { createRequire } from "node:module";
import { basename, join } from "node:path";
import { pathToFileURL } from "node:url";

const [packages = "", dir = ""] = process.argv.slice(2);
/** @type {typeof import("../npm/index.cjs")} */
const own = createRequire(join(packages, "package.json"))("skillmap");
const pi = await import(pathToFileURL(join(packages, "node_modules/@earendil-works/pi-coding-agent/dist/core/skills.js")).href);

const { skills } = await own.loadSkills(dir);
const last = skills.at(-1) ?? { name: "", description: "" };
const calls = [
  () => own.loadSkills(dir),
  () => pi.loadSkillsFromDir({ dir, source: "path" }),
  () => own.loadProject(dir),
  () => own.findSkillByName(skills, last.name),
  () => own.formatSkillCatalog(skills),
  () => own.formatSkillInvocation(last),
  () => own.searchSkills(skills, last.description.slice(0, 40)),
];

/** @type {number[][]} */
const samples = calls.map(() => []);
for (let round = 0; round < 21; round++) {
  for (const [index, call] of calls.entries()) {
    const start = performance.now();
    await call();
    samples[index]?.push(performance.now() - start);
  }
}
const [load = 0, peer = 0, ...others] = samples.map((times) => times.toSorted((a, b) => a - b)[10] ?? 0);
const cells = [basename(dir), load.toFixed(1), ((load * 1000) / skills.length).toFixed(0), (peer / load).toFixed(1), ...others.map((ms) => ms.toFixed(1))];
console.log(`| ${cells.join(" | ")} |`);
