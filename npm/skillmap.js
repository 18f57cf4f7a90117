#!/usr/bin/env node
// Runs the binary from the package for this platform.
import { spawn } from "node:child_process";
import { find, requirements } from "./platform.cjs";

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(3);
}

/** @returns {import("node:child_process").ChildProcess} */
function start() {
  let binary = "";
  /** @type {(error: unknown) => never} */
  const cannotStart = (error) => {
    const { code, message } = Object(error);
    if (!binary) fail(message);
    // The file is there, so ENOENT means that the system lacks the loader which the file names.
    const help = code === "EACCES" ? "Make it executable, on a volume that is not mounted noexec." : requirements();
    fail(`cannot start ${binary} (${code}). ${help}`);
  };
  try {
    binary = find(process.platform === "win32" ? "skillmap.exe" : "skillmap");
    return spawn(binary, process.argv.slice(2), { stdio: "inherit" }).on("error", cannotStart);
  } catch (error) {
    return cannotStart(error);
  }
}

const child = start();
// `watch` and `serve` must not outlive a launcher that is told to stop.
/** @type {NodeJS.Signals[]} */
const signals = ["SIGINT", "SIGTERM", "SIGHUP"];
for (const signal of signals) process.on(signal, () => child.kill(signal));
child.on("exit", (status, signal) => {
  if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  process.exitCode = status ?? 3;
});
