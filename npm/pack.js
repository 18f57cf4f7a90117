// Packs the package `skillmap` and one platform's files: node npm/pack.js BINARY FOLDER [OS-CPU] [--registry]
// The library and the plugins must lie beside BINARY, as after `cargo build --release --workspace`.
import { execSync } from "node:child_process";
import { copyFileSync, existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";

const PLATFORMS = ["linux-x64", "linux-arm64", "darwin-x64", "darwin-arm64", "win32-x64"];

const { values, positionals } = parseArgs({ options: { registry: { type: "boolean" } }, allowPositionals: true });
const [binary, destination, platform = `${process.platform}-${process.arch}`] = positionals;
if (!binary || !destination || !PLATFORMS.includes(platform)) {
  console.error(`usage: node npm/pack.js BINARY FOLDER [${PLATFORMS.join("|")}] [--registry]`);
  process.exit(2);
}
const checkout = dirname(import.meta.dirname);
const [, version] = /^version = "(.+)"/m.exec(readFileSync(join(checkout, "Cargo.toml"), "utf8")) ?? [];
const common = { version, license: "MIT OR Apache-2.0", description: "Find every agent skill in a monorepo", engines: { node: ">=26" } };

/** @type {(folder: string, names: string[]) => Record<string, string>} */
const filesIn = (folder, names) => Object.fromEntries(names.map((name) => [name, join(folder, name)]));

/**
 * @param {object} manifest
 * @param {Record<string, string>} files The source of each file, by its name in the package.
 * @param {string} into
 */
function pack(manifest, files, into) {
  using folder = mkdtempDisposableSync(join(tmpdir(), "skillmap-"));
  for (const [name, source] of Object.entries({ ...files, ...filesIn(checkout, ["LICENSE-MIT", "LICENSE-APACHE"]) })) {
    copyFileSync(source, join(folder.path, name));
  }
  writeFileSync(join(folder.path, "package.json"), JSON.stringify({ ...common, ...manifest }, null, 2));
  // On Windows only a shell can start npm, so the path stays out of the command.
  execSync("npm pack --silent", { cwd: folder.path, stdio: "inherit", env: { ...process.env, npm_config_pack_destination: resolve(into) } });
}

const [os, cpu] = platform.split("-");
/** @type {(crate: string) => string} */
const library = (crate) => (os === "win32" ? `${crate}.dll` : `lib${crate}.${os === "darwin" ? "dylib" : "so"}`);
const built = {
  [os === "win32" ? "skillmap.exe" : "skillmap"]: binary,
  "skillmap.node": join(dirname(binary), library("skillmap_node")),
  ...filesIn(dirname(binary), ["skillmap_openapi", "skillmap_package_scripts"].map(library)),
};
const missing = Object.values(built).filter((file) => !existsSync(file));
if (missing.length) {
  console.error(`error: ${missing.join(", ")} not found; run \`cargo build --release --workspace\``);
  process.exit(2);
}

/** @type {(value: unknown) => object} */
const byPackage = (value) => Object.fromEntries(PLATFORMS.map((one) => [`skillmap-${one}`, value]));
const fromRegistry = { optionalDependencies: byPackage(version) };
// An installer would ask the registry for a dependency, and fail or take a stranger's. It leaves an optional peer alone.
const fromTarballs = { peerDependencies: byPackage(version), peerDependenciesMeta: byPackage({ optional: true }) };

mkdirSync(destination, { recursive: true });
const libc = os === "linux" ? { libc: ["glibc"] } : {};
pack({ name: `skillmap-${platform}`, os: [os], cpu: [cpu], ...libc, preferUnplugged: true }, built, destination);
pack(
  {
    name: "skillmap",
    type: "module",
    bin: { skillmap: "skillmap.js" },
    main: "./index.cjs",
    types: "./index.d.cts",
    exports: { ".": { types: "./index.d.cts", default: "./index.cjs" }, "./package.json": "./package.json" },
    ...(values.registry ? fromRegistry : fromTarballs),
  },
  { ...filesIn(import.meta.dirname, ["skillmap.js", "platform.cjs", "index.cjs", "index.d.cts"]), ...filesIn(checkout, ["README.md"]) },
  destination,
);
