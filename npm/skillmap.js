#!/usr/bin/env node
// Runs the binary from the package for this platform.
import { spawn } from "node:child_process";
import { createRequire } from "node:module";

const name = `skillmap-${process.platform}-${process.arch}`;

/** @returns {string} */
function findBinary() {
  try {
    return createRequire(import.meta.url).resolve(`${name}/skillmap${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    console.error(`error: the package ${name} is missing; install with optional dependencies, or build skillmap with cargo`);
    process.exit(3);
  }
}

const child = spawn(findBinary(), process.argv.slice(2), { stdio: "inherit" });
// `watch` and `serve` must not outlive a launcher that is told to stop.
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) process.on(signal, () => child.kill(signal));
child.on("exit", (status, signal) => {
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  process.exitCode = status ?? 3;
});
