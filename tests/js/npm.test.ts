// The npm packages, packed from the built binary and installed outside the checkout.
import { expect, test } from "bun:test";
import { readdirSync } from "node:fs";
import { project, SKILLMAP, skillMd, TESTS } from "./project.ts";

const repo = project({ "package.json": "{}", "skills/a/SKILL.md": skillMd("a") });

test("npx and bunx run the main job", async () => {
  const packed = `${repo.root}/../packed`;
  expect(await repo.spawn(["node", `${TESTS}/../npm/pack.js`, SKILLMAP, packed])).toMatchObject({ exit: 0 });
  const tarballs = readdirSync(packed).map((name) => `${packed}/${name}`);
  expect(await repo.spawn(["npm", "install", "--offline", ...tarballs])).toMatchObject({ exit: 0 });
  expect((await repo.spawn(["npx", "--offline", "skillmap", "generate"])).stdout).toContain("1 skill");
  expect((await repo.spawn(["bunx", "--no-install", "skillmap", "generate", "--check"])).stdout).toContain("Up to date");
  expect((await repo.spawn(["npx", "--offline", "skillmap", "show", "none"])).exit).toBe(1);
});
