// Calls skills for skillmap, one at a time. Each line of stdin is a request, so that no input or
// credential lies on disk or in an argv. Each reply is a line of stdout that starts with the
// request's marker, which a skill's own output lacks. These files are joined to the runtime's.
import { AsyncLocalStorage } from "node:async_hooks";
import { createInterface } from "node:readline";
import { commandSkill } from "../../../../core/runtime/command.ts";
import { httpSkill } from "../../../../core/runtime/http.ts";
import { parseExactly, stringifyExactly } from "../../../../core/runtime/json.ts";
import { acceptInput, runModule, withAdded } from "../../../../core/runtime/module.ts";
import { type CallerContext, SkillError } from "../../../../core/runtime/types.ts";
import { hasLoaded, newlyLoaded } from "./loaded.ts";
import { asJsonData, withPlainNumbers } from "./values.ts";

interface WorkerRequest {
  marker: string;
  id: string;
  kind: "module" | "http" | "command";
  /** The URL of a module's file, and the definition of any other skill. */
  file?: string;
  definition?: any;
  /** The URL of the module that makes the services. */
  context?: string;
  /** As JSON text. */
  input: string;
  ctx: CallerContext;
  isForModel: boolean;
  indent: number;
}

interface RunningCall {
  controller: AbortController;
  fail(error: unknown): void;
}

const writeReply = process.stdout.write.bind(process.stdout);
const startedBy = new AsyncLocalStorage<RunningCall>();
let running: RunningCall | undefined;
let services: Promise<CallerContext> | undefined;
/** Whether this process must take no other call. Node and Bun remember an import that failed. */
let isSpent = false;

async function load(url: string): Promise<any> {
  try {
    const loaded = await import(url);
    // Some runners load a `.ts` file as CommonJS, and give its exports as the default.
    return loaded.default?.["__esModule"] ? loaded.default : loaded;
  } catch (error) {
    isSpent = true;
    if (error instanceof Error && !process.versions["bun"] && /^ERR_(?:UNSUPPORTED_|MODULE_NOT_FOUND)/.test(Object(error).code)) {
      error.message += `\nNode only strips types. For enums or tsconfig paths, install Bun or set \`[run] command = ["tsx"]\``;
    }
    throw error;
  }
}

async function makeServices(url: string): Promise<CallerContext> {
  try {
    const make = (await load(url)).default;
    const made: unknown = await (typeof make === "function" ? make() : make);
    if (typeof made !== "object" || made === null) throw new Error("its default export must return an object of services");
    return made as CallerContext;
  } catch (cause) {
    isSpent = true;
    throw new SkillError("context_failed", `the module that \`[run] context\` names failed: ${cause}`);
  }
}

async function perform({ id, kind, file = "", definition, context, input, ctx, isForModel }: WorkerRequest): Promise<unknown> {
  const given: any = parseExactly(input);
  if (kind === "http") return httpSkill(definition).run(given, ctx);
  if (kind === "command") return commandSkill(definition).run(given, ctx);

  const plain = withPlainNumbers(id, given);
  const loaded = await load(file);
  const skill = loaded.skill ?? loaded.default;
  if (typeof skill?.run !== "function") throw new SkillError("not_callable", `the module of ${id} exports no skill with a run`);
  // The scan cannot see a switch that comes from code which it cannot read.
  if (isForModel && skill.disableModelInvocation) throw new SkillError("not_callable", `only a person may call ${id}`);
  const accepted = await acceptInput(id, skill.input, plain);
  const made = context === undefined ? {} : await (services ??= makeServices(context));
  return runModule(id, skill, accepted, withAdded(made, { ...ctx, resolve: made.resolve?.bind(made) }));
}

function failureOf(thrown: unknown): object {
  const { name, message, stack, cause, code, field, faults, status, body }: Record<string, unknown> = Object(thrown);
  if (/MODULE_NOT_FOUND|SyntaxError|BuildMessage|ResolveMessage/.test(`${name} ${code}`)) isSpent = true;
  if (name === "SkillError") return { message, code, field, faults, status, body };
  // A fault in the skill's own code is of little use without its place.
  if (stack) console.error(stack);
  const simple = (value: unknown): unknown => (typeof value === "string" || typeof value === "number" ? value : undefined);
  // `fetch failed` says nothing without its cause.
  const text = String(message ?? thrown) + (cause instanceof Error && cause.message ? `: ${cause.message}` : "");
  return { name: name && String(name), message: text, code: simple(code), field: simple(field), status: simple(status) };
}

async function answer(request: WorkerRequest): Promise<void> {
  const { promise: crashed, reject: fail } = Promise.withResolvers<never>();
  const call = (running = { controller: new AbortController(), fail });
  request.ctx.signal = call.controller.signal;
  let outcome: object;
  try {
    const result = await Promise.race([crashed, startedBy.run(call, perform, request)]);
    outcome = { result: stringifyExactly(asJsonData(request.id, result), request.indent), isBytes: result instanceof Uint8Array };
  } catch (thrown) {
    outcome = { error: failureOf(thrown) };
  }
  running = undefined;
  const loaded = newlyLoaded();
  // A runner that does not tell what it loads cannot be kept.
  if (request.file !== undefined && !hasLoaded(request.file)) isSpent = true;
  writeReply(`${request.marker}${stringifyExactly({ ...outcome, loaded, isSpent })}\n`);
}

/** An error from what an earlier call left running must not fail this one. */
function onCrash(error: unknown): void {
  isSpent = true;
  if (running && (startedBy.getStore() ?? running) === running) running.fail(error);
  else console.error(error);
}

process.on("uncaughtException", onCrash).on("unhandledRejection", onCrash);
createInterface({ input: process.stdin })
  .on("line", (line) => (line === "abort" ? running?.controller.abort() : void answer(JSON.parse(line))))
  // A skill may leave a connection or a timer open.
  .on("close", () => process.exit(0));
