// Packs the launcher and one platform's binary: node npm/pack.js BINARY FOLDER [OS-CPU]
import { execFileSync } from "node:child_process";
import { copyFileSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"];

const [binary, destination, platform = `${process.platform}-${process.arch}`] = process.argv.slice(2);
if (!binary || !destination || !PLATFORMS.includes(platform)) {
  console.error(`usage: node npm/pack.js BINARY FOLDER [${PLATFORMS.join("|")}]`);
  process.exit(2);
}
const checkout = fileURLToPath(new URL("..", import.meta.url));
const [, version] = /^version = "(.+)"/m.exec(readFileSync(join(checkout, "Cargo.toml"), "utf8")) ?? [];
const common = { version, license: "MIT OR Apache-2.0", description: "Find every agent skill in a monorepo" };

/**
 * @param {object} manifest
 * @param {string[]} files
 * @param {string} into
 */
function pack(manifest, files, into) {
  const folder = mkdtempSync(join(tmpdir(), "skillmap-"));
  for (const file of [...files, join(checkout, "LICENSE-MIT"), join(checkout, "LICENSE-APACHE")]) {
    copyFileSync(file, join(folder, basename(file)));
  }
  writeFileSync(join(folder, "package.json"), JSON.stringify({ ...common, ...manifest }, null, 2));
  execFileSync("npm", ["pack", "--silent", "--pack-destination", resolve(into)], { cwd: folder, stdio: "inherit" });
  rmSync(folder, { recursive: true });
}

mkdirSync(destination, { recursive: true });
const [os, cpu] = platform.split("-");
pack({ name: `skillmap-${platform}`, os: [os], cpu: [cpu], preferUnplugged: true }, [binary], destination);
pack(
  {
    name: "skillmap",
    type: "module",
    bin: { skillmap: "skillmap.js" },
    optionalDependencies: Object.fromEntries(PLATFORMS.map((one) => [`skillmap-${one}`, version])),
  },
  [join(checkout, "npm/skillmap.js"), join(checkout, "README.md")],
  destination,
);
