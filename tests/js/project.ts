// A temporary project, and the built binary to run in it.
import { afterAll } from "bun:test";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";

export const SKILLMAP = process.env.SKILLMAP;
export const TESTS = dirname(import.meta.dirname);

export function project(files = {}) {
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), "skillmap-")));
  afterAll(() => rmSync(scratch, { recursive: true, force: true }));
  const root = join(scratch, "project");
  const env = { HOME: scratch, PATH: process.env.PATH };
  const write = (path, contents, mode = 0o644) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), contents, { mode });
  };
  // Not synchronous, since a server in this process may have to answer.
  const spawn = async (command, options = {}) => {
    const child = Bun.spawn(command, { cwd: root, env, stderr: "pipe", ...options });
    const [stdout, stderr] = await Promise.all([new Response(child.stdout).text(), new Response(child.stderr).text()]);
    return { exit: await child.exited, stdout, stderr };
  };
  mkdirSync(join(root, ".git"), { recursive: true });
  for (const [path, contents] of Object.entries(files)) write(path, contents);
  return {
    root,
    env,
    write,
    spawn,
    read: (path) => readFileSync(join(root, path), "utf8"),
    run: (...args) => spawn([SKILLMAP, ...args]),
  };
}

/** Makes the tests' own packages importable from a project. `zod` is the version named. */
export function install(repo, zod = "zod4") {
  mkdirSync(join(repo.root, "node_modules"), { recursive: true });
  for (const [name, installed] of [["zod", zod], ["valibot"], ["arktype"], ["typebox"], ["vitest"]]) {
    symlinkSync(join(TESTS, "node_modules", installed ?? name), join(repo.root, "node_modules", name));
  }
}

/** Seeded choices. */
export function chance(seed) {
  let state = seed;
  const below = (limit) => {
    state = (Math.imul(state, 1103515245) + 12345) >>> 0;
    return (state >>> 8) % limit;
  };
  return { below, pick: (items) => items[below(items.length)] };
}

export function skillMd(name, rest = "") {
  return `---\nname: ${name}\ndescription: About ${name}\n${rest}---\nBody of ${name}\n`;
}
