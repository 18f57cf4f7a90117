// Drives the page of `skillmap report` in Chromium. It needs the debug build of skillmap.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const SKILLMAP = fileURLToPath(new URL("../../target/debug/skillmap", import.meta.url));
const MARKUP = "</script><img src=missing.png><b>bold</b>";
const MODULE = `export const skill: Skill = {
  id: "greet", description: "Greets someone.",
  input: z.object({ person: z.string().describe("Who to greet") }),
  run() {},
};`;

const root = mkdtempSync(join(tmpdir(), "skillmap-report-"));
const executablePath =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
const browser = await chromium.launch({ executablePath, args: ["--disable-quic"] });
after(async () => {
  await browser.close();
  rmSync(root, { recursive: true });
});

/**
 * @param {string} path
 * @param {string} text
 */
function write(path, text) {
  mkdirSync(dirname(join(root, path)), { recursive: true });
  writeFileSync(join(root, path), text);
}

write(".claude/skills/odd/SKILL.md", `---\nname: odd\ndescription: ${MARKUP}\n---\n[a](gone.md)\n`);
write("api/skills/greet/index.ts", `import { z } from "zod";\n${MODULE}`);
for (let n = 0; n < 4998; n++) {
  const text = `---\nname: s${n}\ndescription: Handles topic${n}x.\n---\nStep ${n}.\n`;
  write(`packages/p${n % 100}/skills/s${n}/SKILL.md`, text);
}
execFileSync(SKILLMAP, ["report", "--root", ".", "-o", "report.html"], { cwd: root });
const address = pathToFileURL(join(root, "report.html")).href;

/** @param {import("playwright-core").BrowserContextOptions} [options] */
async function open(options) {
  const page = await browser.newPage(options);
  page.setDefaultTimeout(10_000);
  await page.goto(address);
  return page;
}

test("users' text stays text, and the page requests nothing", async () => {
  const page = await open();
  /** @type {string[]} */
  const events = [];
  page.on("request", (request) => events.push(request.url()));
  page.on("console", (message) => events.push(message.text()));
  page.on("pageerror", (error) => events.push(error.message));
  await page.reload();
  await page.fill("#search", "missing-resource");
  assert.equal(await page.textContent(".description"), MARKUP);
  assert.equal(await page.locator("img, b").count(), 0);
  assert.deepEqual(events, [address]);
});

test("each filter narrows the list and the charts", async () => {
  const page = await open();
  assert.equal(await page.textContent("#status"), "5,000 of 5,000 skills");
  await page.selectOption("#scope", "packages/p7");
  assert.equal(await page.textContent("#status"), "50 of 5,000 skills");
  await page.fill("#search", "TOPIC107x handles");
  assert.deepEqual(await page.locator(".id").allTextContents(), ["packages/p7:s107"]);
  assert.match(await page.innerText("#catalog .share"), /^s107/);
  await page.fill("#search", "");
  await page.selectOption("#scope", "");
  await page.selectOption("#client", "Claude Code");
  assert.deepEqual(await page.locator(".id").allTextContents(), ["odd"]);
  await page.selectOption("#client", "");
  await page.selectOption("#kind", "module");
  await page.click(".skill summary");
  assert.match(await page.innerText(".detail"), /person string, required\s+Who to greet/);
});

test("the keyboard searches, opens a skill and shows more", async () => {
  const page = await open();
  await page.press("#more", "Enter");
  assert.equal(await page.locator(".skill").count(), 100);
  await page.keyboard.type("/odd");
  for (let n = 0; n < 7 && (await page.locator(".skill :focus").count()) === 0; n++) {
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  assert.match(await page.innerText(".skill[open] .detail"), /missing-resource/);
});

test("the page follows the colour scheme and fits a phone", async () => {
  const page = await open({ viewport: { width: 320, height: 640 }, colorScheme: "light" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.emulateMedia({ colorScheme: "dark" });
  assert.notEqual(await background(), light);
  await page.click(".skill summary");
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 320);
});
