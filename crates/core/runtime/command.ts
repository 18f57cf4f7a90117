import { type CallerContext, type Definition, type GeneratedSkill, platform, SkillError } from "./types.ts";
import { assertInput, invalidInput, own, pointer } from "./validate.ts";

type Argument = string | { readonly input: string; readonly flag?: string };

interface CommandDefinition extends Definition {
  /** The skill's package, relative to the root. */
  readonly folder: string;
  /** The way to the root, and the URL of the module at which that starts. */
  readonly root: readonly [string, string];
  readonly call: { readonly program: string; readonly args: readonly Argument[]; readonly protocol?: string };
}

/** What a command skill gives, unless it declares an output. */
export interface CommandResult {
  exitCode: number;
  stdout: string;
  stderr: string;
}

/** A skill that runs a program in its own package, with no shell and stdin closed. */
export function commandSkill<const D extends CommandDefinition>(definition: D): GeneratedSkill<D, CommandResult> {
  const { call: _call, folder: _folder, root: _root, ...described } = definition;
  return { ...described, run: (input, ctx = {}) => runCommand(definition, input ?? {}, ctx) };
}

/** The name is no literal, so that tsc asks for no Node types and bundlers leave it alone. */
function builtin(name: string): Promise<any> {
  return import(/* @vite-ignore */ /* webpackIgnore: true */ `node:${name}`);
}

async function runCommand({ id, input: schema, folder, root, call }: CommandDefinition, input: any, ctx: CallerContext): Promise<any> {
  assertInput(id, schema, input);
  const args = call.args.flatMap((argument) => expandArgument(id, argument, input));
  const [path, url] = await Promise.all([builtin("path"), builtin("url")]);
  const cwd = path.resolve(ctx.root ?? url.fileURLToPath(new platform.URL(...root)), folder);
  const result = await spawnProgram(call.program, args, cwd, ctx);
  if (call.protocol === "mandu-seed") return readSeedOutcome(id, result);
  if (result.exitCode !== 0) throw commandFailed(`${id}: ${call.program} exited with ${result.exitCode}`, result);
  return result;
}

function commandFailed(message: string, result: CommandResult): SkillError {
  const output = (result.stderr.trim() || result.stdout.trim()).slice(-2000);
  return new SkillError("command_failed", `${message}\n${output}`.trim(), result);
}

function expandArgument(id: string, argument: Argument, input: unknown): string[] {
  if (typeof argument === "string") return [argument];
  const value = own(input, argument.input);
  if (value == null) return [];
  const words = [value].flat().map(String);
  const refuse = (message: string): SkillError => invalidInput(id, [{ field: pointer("", argument.input), message }]);
  if (words.some((word) => word.includes("\0"))) throw refuse("must not hold a NUL character");
  if (argument.flag === undefined) {
    if (words.some((word) => word.startsWith("-"))) throw refuse('must not start with "-"');
    return words;
  }
  if (typeof value === "boolean") return value ? [argument.flag] : [];
  // Joined by `=`, since a bare flag would take the next word as its value.
  return words.length ? [`${argument.flag}=${words.join(",")}`] : [];
}

async function spawnProgram(program: string, args: string[], cwd: string, ctx: CallerContext): Promise<CommandResult> {
  const [{ spawn }, { existsSync }, path] = await Promise.all([builtin("child_process"), builtin("fs"), builtin("path")]);
  // `spawn` would report it as it does a missing program.
  if (!existsSync(cwd)) throw new SkillError("command_failed", `the folder ${cwd} does not exist; check ctx.root`);
  const env = { ...platform.process.env, ...ctx.env };
  const bins: string[] = [];
  for (let folder = cwd, below = ""; folder !== below; below = folder, folder = path.dirname(folder)) {
    bins.push(path.join(folder, "node_modules", ".bin"));
  }
  const pathKey = Object.keys(env).find((key) => key.toUpperCase() === "PATH") ?? "PATH";
  env[pathKey] = [...bins, env[pathKey]].filter(Boolean).join(path.delimiter);
  // Bun and Corepack would otherwise download what they miss.
  env.BUN_OPTIONS = `${env.BUN_OPTIONS ?? ""} --no-install`.trim();
  env.COREPACK_ENABLE_NETWORK = "0";

  const timeout = ctx.timeout ?? 600_000;
  return new Promise((resolve, reject) => {
    const file = program.includes("/") ? path.resolve(cwd, program) : program;
    const child = spawn(file, args, { cwd, env, signal: ctx.signal, stdio: ["ignore", "pipe", "pipe"] });
    const output = { stdout: "", stderr: "" };
    child.stdout?.setEncoding("utf8").on("data", (text: string) => (output.stdout += text));
    child.stderr?.setEncoding("utf8").on("data", (text: string) => (output.stderr += text));
    const timer = platform.setTimeout(() => {
      child.kill("SIGKILL");
      // Its own children may hold the pipes open.
      for (const pipe of [child.stdout, child.stderr]) pipe.destroy();
      reject(new SkillError("timeout", `${program} timed out after ${timeout} ms`, output));
    }, timeout);
    child.on("error", (cause: any) => {
      platform.clearTimeout(timer);
      const absent = `${program} is not in node_modules/.bin or on the PATH; install it`;
      reject(new SkillError("command_failed", cause.code === "ENOENT" ? absent : String(cause), { cause }));
    });
    child.on("close", (exitCode: number | null, signal: string) => {
      platform.clearTimeout(timer);
      if (exitCode !== null) resolve({ exitCode, ...output });
      else reject(new SkillError("command_failed", `${program} was ended by ${signal}`, { exitCode, ...output }));
    });
  });
}

/** `mandu db seed` exits 0 when nothing ran, so only its report tells what happened. */
function readSeedOutcome(id: string, result: CommandResult): object {
  const problems: Record<number, string> = {
    3: "a seed that was already applied has changed since",
    4: "seeding prod needs MANDU_DB_SEED_PROD_CONFIRM=yes in the environment",
  };
  if (result.exitCode !== 0) {
    throw commandFailed(`${id}: ${problems[result.exitCode] ?? `mandu exited with ${result.exitCode}`}`, result);
  }
  const report = lastJsonObject(result.stdout);
  if (!Array.isArray(report?.applied)) throw commandFailed(`${id}: mandu printed no report`, result);
  const skipped = (report.skipped ?? []).map((entry: unknown) =>
    typeof entry === "string" ? { filename: entry, reason: "no-match" } : entry,
  );
  // In a dry run, a seed that would run is in neither list.
  const wouldRun = report.dryRun && (report.applied.length > 0 || skipped.length === 0);
  const status = wouldRun ? "dry-run" : report.applied.length > 0 ? "applied" : "nothing-ran";
  return { status, env: report.env, applied: report.applied, skipped };
}

/** A seed may log to stdout before the report. */
function lastJsonObject(text: string): any {
  const end = text.lastIndexOf("}") + 1;
  for (const { index } of Array.from(text.matchAll(/^\{/gm)).reverse()) {
    try {
      return JSON.parse(text.slice(index, end));
    } catch {
      continue;
    }
  }
  return undefined;
}
