// ajv on our schema against real zod, and the runtime's validator against ajv.
import Ajv from "ajv/dist/2020.js";
import addFormats from "ajv-formats";
import { expect, test } from "bun:test";
import { z as zod3 } from "zod3";
import { z as zod4 } from "zod4";
import { family, PRELUDE } from "./expressions.ts";
import { project } from "./project.ts";

const EXPRESSIONS = Number(process.env.EXPRESSIONS ?? 600);
const VALUES = 40;

for (const [version, z] of [[3, zod3], [4, zod4]]) {
  const repo = project({ "package.json": JSON.stringify({ dependencies: { zod: `^${version}` } }) });

  test(`zod ${version}`, async () => {
    const cases = Array.from({ length: EXPRESSIONS }, family(Number(process.env.SEED ?? 1), version));
    for (const [index, { code }] of cases.entries()) {
      const contract = `{ route: "/", method: "POST", request: { body: ${code} } }`;
      repo.write(`spec/contracts/${index}.contract.ts`, `import { z } from "zod";\n${PRELUDE}\nexport default ${contract};`);
    }
    expect((await repo.run("generate")).exit).toBe(0);
    const { skills, diagnostics } = JSON.parse((await repo.run("list", "--json")).stdout);
    const { findFaults } = await import(`${repo.root}/.mandu/skills/runtime.ts`);
    const ajv = addFormats(new Ajv({ strict: false }));
    const faults = [];
    const tally = { exact: 0, accepted: 0, rejected: 0 };
    for (const [index, { code, sample }] of cases.entries()) {
      const real = new Function("z", `${PRELUDE} return ${code};`)(z);
      const { input } = skills.find((skill) => skill.id === `call-${index}`);
      const byAjv = ajv.compile(input);
      const hasGap = diagnostics.some((one) => one.path === `spec/contracts/${index}.contract.ts`);
      // JSON Schema cannot bound a number that arrives as text.
      const isExact = !hasGap && !code.includes("coerce");
      tally.exact += Number(isExact);
      for (const body of Array.from({ length: VALUES }, sample)) {
        const [zod, schema] = [real.safeParse(body).success, byAjv({ body })];
        tally[zod ? "accepted" : "rejected"] += 1;
        const fault =
          (zod && !schema && "rejects what zod accepts") ||
          (!zod && schema && isExact && "accepts what zod rejects") ||
          (schema === Boolean(findFaults(input, { body }).length) && "the runtime disagrees with ajv");
        if (!fault) continue;
        faults.push(`${fault}: ${code} on ${JSON.stringify(body)}`);
        break;
      }
    }
    console.log(`zod ${version}`, tally);
    expect(faults.toSorted((a, b) => a.length - b.length).slice(0, 25)).toEqual([]);
    expect(tally.exact).toBeGreaterThan(EXPRESSIONS * 0.6);
    expect(Math.min(tally.accepted, tally.rejected)).toBeGreaterThan((EXPRESSIONS * VALUES) / 5);
  });
}
