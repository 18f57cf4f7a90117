// Finds the files of the package for this platform.
const { accessSync } = require("node:fs");
const { dirname, join } = require("node:path");

const name = `skillmap-${process.platform}-${process.arch}`;

/** @returns {string} What most often keeps a file of that package from loading. */
function requirements() {
  const needs = process.platform === "linux" ? "It needs glibc 2.35 or later, so Alpine and other musl systems cannot run it. " : "";
  return `${needs}On a system that has no package, build skillmap with cargo.`;
}

/**
 * @param {string} file
 * @returns {string}
 */
function find(file) {
  try {
    // Resolving `skillmap` itself would settle for `skillmap.node`.
    const path = join(dirname(require.resolve(`${name}/package.json`)), file);
    accessSync(path);
    return path;
  } catch {
    throw new Error(`the package ${name} is missing; install both tarballs, or skillmap with its optional dependencies. ${requirements()}`);
  }
}

module.exports = { find, requirements };
