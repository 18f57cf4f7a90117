// Random helper functions: what the scan reads against what Bun gets by running them.
import { expect, test } from "bun:test";
import { chance, project } from "./project.ts";

const PROGRAMS = Number(process.env.PROGRAMS ?? 800);
const { below, pick } = chance(Number(process.env.SEED ?? 1));
const KEYS = ["a", "b", "c", "2", "1"];

/** `names` has the variables of each type, and `helpers` the functions that may be called. */
function expression(type, names, helpers, depth) {
  const of = (inner, more = {}) => expression(inner, { ...names, ...more }, helpers, depth - 1);
  const key = () => pick(KEYS);
  const literal = { number: () => `${below(5)}`, text: () => `"${key()}"`, list: () => `["${key()}", "${key()}"]`, object: () => `({ "${key()}": ${below(5)} })`, flag: () => pick(["true", "false"]) };
  if (depth <= 0 || below(6) === 0) return names[type]?.length && below(4) ? pick(names[type]) : literal[type]();
  const callable = helpers.filter((helper) => helper.type === type);
  if (callable.length && below(3) === 0) return `${pick(callable).name}(${[of("object"), of("list"), of("number"), of("text")].slice(0, 2 + below(3))})`;
  if (below(8) === 0) return `(${of("flag")} ? ${of(type)} : ${of(type)})`;
  const item = { text: ["item"] };
  return pick({
    number: [() => `(${of("number")} ${pick(["+", "-", "*"])} ${of("number")})`, () => `${of("list")}.length`, () => `(${of("object")}?.["${key()}"] ?? ${of("number")})`, () => `Math.max(${of("number")}, ${of("number")})`],
    text: [() => `\`\${${of("text")}}-\${${of("number")}}\``, () => `${of("list")}.join("+")`, () => `${of("text")}.toUpperCase()`, () => `(${of("list")}[${below(3)}] || "none")`, () => `${of("text")}.slice(${below(4) - 2})`],
    list: [() => `[...${of("list")}, ${of("text")}]`, () => `${of("list")}.map((item) => ${of("text", item)})`, () => `${of("list")}.filter((item) => ${of("flag", item)})`, () => `Object.keys(${of("object")})`, () => `${of("list")}.concat(${of("list")})`, () => `Object.entries(${of("object")}).map(([, value]) => String(value))`],
    object: [() => `({ ...${of("object")}, [${of("text")}]: ${of("number")} })`, () => `Object.fromEntries(${of("list")}.map((item, index) => [item, index]))`, () => `({ ...(${of("flag")} && ${of("object")}) })`, () => `Object.assign({}, ${of("object")}, ${of("object")})`, () => `${of("list")}.reduce((all, item) => ({ ...all, [item]: 1 }), ${of("object")})`],
    flag: [() => `(${of("number")} ${pick(["<", ">=", "===", "!="])} ${of("number")})`, () => `${of("list")}.includes(${of("text")})`, () => `(${of("text")} in ${of("object")})`, () => `!${of("flag")}`, () => `(typeof ${of("object")}.a === "number")`],
  }[type])();
}

function statement(names, helpers, type, index) {
  const of = (inner) => expression(inner, names, helpers, 2);
  const declare = (inner, code) => ((names[inner] = [...names[inner], `v${index}`]), code);
  if (below(7) === 0) {
    return pick([
      () => `${pick(names.object)}.${pick(["a", "z"])} = ${of("number")};`,
      () => `${pick(names.list)}.push(${of("text")});`,
      () => `delete ${pick(names.object)}.a;`,
      () => `for (const item of [...${of("list")}]) ${pick(names.object)}[item] = 9;`,
      () => `[${pick(names.object)}].forEach((one) => { one.b = 7; });`,
      () => `for (let i = 0; i < 2; i++) count += 1;`,
    ])();
  }
  const inner = pick(["number", "text", "list", "object"]);
  return pick([
    () => declare(inner, `const v${index} = ${of(inner)};`),
    () => declare("object", `const { a: a${index} = 3, ...v${index} } = ${of("object")};`),
    () => declare("list", `const [, ...v${index}] = ${of("list")};`),
    () => `if (${of("flag")}) { return ${of(type)}; }`,
    () => `if (${of("flag")}) count += ${of("number")}; else count = 1;`,
  ])();
}

function program() {
  const helpers = [];
  const shared = { object: ["OBJECT"], list: ["LIST"], number: [], text: [] };
  let library = 'export const OBJECT = { a: 1, c: 2 }, LIST = ["a", "b"];\n';
  for (let number = 0; number < 3; number++) {
    const type = pick(["number", "text", "list", "object"]);
    const names = { object: ["object", "OBJECT"], list: ["list", "LIST"], number: ["count"], text: ["text"] };
    const body = Array.from({ length: below(4) }, (_, index) => statement(names, helpers, type, index));
    library += `export function f${number}(object, list, count = ${below(4)}, text = "b") {\n  ${body.join("\n  ")}\n  return ${expression(type, names, helpers, 2)};\n}\n`;
    helpers.push({ name: `f${number}`, type });
  }
  const calls = helpers.map(({ name }) => `${name}(${expression("object", shared, helpers, 1)}, ${expression("list", shared, helpers, 1)})`);
  const examples = [...calls, "OBJECT", "LIST"].map((value) => `{ const: ${value} }`);
  const source = `import { f0, f1, f2, OBJECT, LIST } from "./library.ts";\nexport const skill = { id: "ID", description: "D", input: { anyOf: [${examples}] }, run() {} };`;
  return { library, source };
}

test("the scan reads each value as Bun does, or says that it cannot", async () => {
  const repo = project();
  const programs = Array.from({ length: PROGRAMS }, program);
  for (const [index, { library, source }] of programs.entries()) {
    repo.write(`skills/s${index}/library.ts`, library);
    repo.write(`skills/s${index}/index.ts`, source.replace("ID", `s${index}`));
  }
  const { skills, diagnostics } = JSON.parse((await repo.run("list", "--json")).stdout);
  const [faults, tally] = [[], { exact: 0, widened: 0 }];
  for (const [index, { library, source }] of programs.entries()) {
    const real = JSON.parse(JSON.stringify((await import(`${repo.root}/skills/s${index}/index.ts`)).skill.input.anyOf));
    const read = skills.find((skill) => skill.id === `s${index}`).input.anyOf;
    const isReported = diagnostics.some(({ path }) => path.startsWith(`skills/s${index}/`));
    for (const [position, value] of read.entries()) {
      const isWidened = !("const" in value) && isReported;
      tally[isWidened ? "widened" : "exact"] += 1;
      if (!isWidened && !Bun.deepEquals(value, real[position])) faults.push(`${position}: ${JSON.stringify([value, real[position]])}\n${library}${source}`);
    }
  }
  console.log(tally);
  expect(faults.toSorted((a, b) => a.length - b.length).slice(0, 3)).toEqual([]);
  expect(tally.exact).toBeGreaterThan(tally.widened * 2);
});
