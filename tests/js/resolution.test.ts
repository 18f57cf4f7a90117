// Random layouts: the file that the scan reads against the one that tsc resolves.
import { expect, test } from "bun:test";
import { mkdirSync, symlinkSync } from "node:fs";
import { chance, project } from "./project.ts";

const LAYOUTS = Number(process.env.LAYOUTS ?? 60);
const { below, pick } = chance(Number(process.env.SEED ?? 1));
const FILES = ["d.ts", "d.tsx", "d.mts", "d.cts", "d.js", "d.mjs", "d/index.ts", "d/index.js", "d/main.ts", "index.ts", "e/d.ts"];
const WRITTEN = ["d", "d.js", "d.mjs", "d.cjs", "d.ts", "d/", "d/index.js", "d/main", "e/d", "e/../d"];
const target = () => `./${pick(["d.ts", "d.js", "d.mjs", "d/index.js", "d/main.ts", "e/d.ts"])}`;
const conditions = () => Object.fromEntries(Array.from({ length: 3 }, () => [pick(["import", "require", "browser", "node", "types", "custom", "default"]), target()]));

function layout(repo) {
  const json = (path, value) => repo.write(path, JSON.stringify(value));
  for (const folder of ["", "src/", "packages/lib/"]) {
    for (const file of FILES.filter(() => below(3))) repo.write(folder + file, `export const D = "${folder}${file}";\n`);
    if (below(3) === 0) json(`${folder}d/package.json`, { [pick(["main", "types"])]: "./main.ts" });
  }
  const exported = pick([undefined, target(), conditions(), { ".": conditions(), "./*": "./*", "./d": [target(), target()] }, { "./*": "./*.ts", "./e/*": null }]);
  json("packages/lib/package.json", { name: "@acme/lib", exports: exported, [pick(["main", "types", "module"])]: target() });
  json("package.json", { name: "top", workspaces: ["packages/*"], imports: { "#d": pick([target(), conditions(), "@acme/lib"]), "#x/*": "./src/*" }, exports: { "./d": target() } });
  mkdirSync(`${repo.root}/node_modules/@acme`, { recursive: true });
  symlinkSync("../../packages/lib", `${repo.root}/node_modules/@acme/lib`);

  const start = pick(["..", "${configDir}"]);
  const paths = { "@/*": [`${start}/gone/*`, `${start}/src/*`], "@/e/*": [`${start}/*`], ...(below(4) ? {} : { "@acme/lib": [`${start}/src/d`] }) };
  json("config/base.json", { compilerOptions: { paths, customConditions: below(2) ? ["custom"] : [] } });
  const options = { module: "esnext", moduleResolution: "bundler", allowJs: true, noEmit: true, allowImportingTsExtensions: true, jsx: "preserve", types: [] };
  json("tsconfig.json", { extends: pick(["./config/base", "./config/base.json", ["./config/base.json"]]), compilerOptions: options, include: ["skills"] });

  const prefixed = WRITTEN.flatMap((written) => ["../../", "@/", "@acme/lib/", "#x/"].map((prefix) => prefix + written));
  const specifiers = ["@acme/lib", "#d", "top/d", "../..", "../../src/d/.", ...prefixed.filter((one) => one.startsWith(".") || !/\.\.|\/$/.test(one))];
  for (const [index, specifier] of specifiers.entries()) {
    repo.write(`skills/s${index}/index.ts`, `import { D } from "${specifier}";\nexport const skill = { id: "s${index}", description: D, run() {} };\n`);
  }
  return specifiers;
}

const repos = Array.from({ length: LAYOUTS }, () => project());

test("every import that tsc resolves is read from the same file", async () => {
  const [faults, tally] = [[], { same: 0, unresolved: 0 }];
  for (const repo of repos) {
    const specifiers = layout(repo);
    const { stdout } = await repo.spawn(["tsc", "-p", ".", "--traceResolution", "--listFilesOnly"]);
    const found = stdout.matchAll(/Module name '([^']+)' was successfully resolved to '([^']+)'/g);
    const byTsc = new Map(Array.from(found, ([, specifier, file]) => [specifier, file.slice(repo.root.length + 1)]));
    const { skills } = JSON.parse((await repo.run("list", "--json")).stdout);
    for (const [index, specifier] of specifiers.entries()) {
      const [read, resolved] = [skills.find((skill) => skill.id === `s${index}`)?.description, byTsc.get(specifier)];
      // Where tsc finds nothing, a package's `src` may stand in for files that have not been built,
      // and a package may import its own JavaScript by name, as it can when it runs.
      if (read === resolved) tally[read ? "same" : "unresolved"] += 1;
      else if (resolved || !(read.includes("src/") || specifier === "top/d")) faults.push(`${specifier}: ${read}, and tsc has ${resolved}; ${repo.read("packages/lib/package.json")}`);
    }
  }
  console.log(tally);
  expect(faults.slice(0, 15)).toEqual([]);
  expect(tally.same).toBeGreaterThan(LAYOUTS * 10);
});
