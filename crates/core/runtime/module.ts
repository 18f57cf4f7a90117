import { type CallerContext, type Fault, platform, type Skill, type SkillContext, SkillError } from "./types.ts";
import { faultError, findFaults, fromIssues, invalidInput, isObject, issuePath, own } from "./validate.ts";

interface Verdict {
  value?: unknown;
  issues?: readonly any[] | undefined;
}

const ISO_DATE = /^\d{4}-\d\d-\d\d(?:T\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?)?$/;

/** The value that `run` gets. The module's own schema decides, and not the manifest's reading of it. */
export async function acceptInput(id: string, schema: unknown, input: unknown): Promise<unknown> {
  const judge = judgeOf(schema);
  const { value, issues } = judge ? await judgeWithDates(judge, input) : { value: input, issues: undefined };
  const faults = judge ? fromIssues(issues ?? []) : findFaults(jsonSchemaOf(schema), input);
  if (faults.length) throw invalidInput(id, faults);
  return value;
}

/** Runs a module's skill on accepted input, and holds its result to `output`. */
export async function runModule(id: string, skill: Skill, input: unknown, ctx: CallerContext): Promise<unknown> {
  const result: unknown = await skill.run(input, skillContext(ctx));
  const judge = judgeOf(skill.output);
  const { value, issues } = judge ? await judge(result) : { value: result, issues: undefined };
  const faults: Fault[] = judge ? fromIssues(issues ?? []) : checkAsSent(skill.output, result);
  if (faults.length) throw faultError("bad_output", `${id} has run, but its result does not match its output`, faults);
  return value;
}

/** A JSON Schema describes the result as it is sent, in which a `Date` is text. */
function checkAsSent(schema: unknown, result: unknown): Fault[] {
  if (schema === undefined || !findFaults(jsonSchemaOf(schema), result).length) return [];
  return findFaults(jsonSchemaOf(schema), mapLeaves(result, (leaf) => Object(leaf).toJSON?.() ?? leaf));
}

function judgeOf(schema: any): ((value: unknown) => Promise<Verdict>) | undefined {
  if (schema?.["~standard"]) return async (value) => schema["~standard"].validate(value);
  // zod has had Standard Schema only since 3.24.
  if (!schema?.safeParseAsync) return shapeJudgeOf(schema);
  return async (value) => {
    const { data, error } = await schema.safeParseAsync(value);
    return { value: data, issues: error?.issues };
  };
}

/** For `{ to: z.string() }`, which has a validator for each key and none around them. */
function shapeJudgeOf(shape: unknown): ((value: unknown) => Promise<Verdict>) | undefined {
  const fields: [string, any][] = isObject(shape) ? Object.entries(shape) : [];
  if (!fields.length || !fields.every(([, field]) => field?.["~standard"] || field?.safeParseAsync)) return undefined;
  return async (given) => {
    if (!isObject(given)) return { issues: [{ message: "must be an object" }] };
    const value: Record<string, unknown> = {};
    const issues: unknown[] = [];
    for (const [key, field] of fields) {
      const verdict = await judgeOf(field)?.(own(given, key));
      if (verdict?.value !== undefined) value[key] = verdict.value;
      for (const issue of verdict?.issues ?? []) issues.push({ ...issue, message: issue.message, path: [key, ...(issue.path ?? [])] });
    }
    return issues.length ? { issues } : { value };
  };
}

/** TypeBox has no Standard Schema: its types are JSON Schema, and a compiled one keeps that in `Type()`. */
function jsonSchemaOf(schema: any): any {
  return typeof schema?.Type === "function" ? schema.Type() : schema;
}

/** JSON has no dates, so text becomes a `Date` where the schema has asked for one. */
async function judgeWithDates(judge: (value: unknown) => Promise<Verdict>, input: unknown): Promise<Verdict> {
  const withDatesAt = (start: unknown, issues: readonly any[]): unknown =>
    issues.reduce((value, issue) => withDates(value, issuePath(issue)), start);
  const first = await judge(input);
  const wantingDates = Array.from(first.issues ?? []).filter((issue) => /\bdate\b/i.test(String(issue.expected)));
  const dated = withDatesAt(input, wantingDates);
  const second = dated === input ? first : await judge(dated);
  // A union does not say what its choices wanted, so dates count there only if they satisfy it.
  const unions = Array.from(second.issues ?? []).filter((issue) => /union|variant/.test(issue.code ?? issue.type));
  const guessed = withDatesAt(dated, unions);
  const third = guessed === dated ? second : await judge(guessed);
  return third.issues ? second : third;
}

/** `value` with a `Date` for each date text at or under `path`. It is `value` itself if there is none. */
function withDates(value: any, [key, ...rest]: string[]): unknown {
  if (key === undefined) return mapLeaves(value, asDate);
  const part = withDates(own(value, key), rest);
  if (part === own(value, key)) return value;
  return Array.isArray(value) ? Object.assign([...value], { [key]: part }) : { ...value, [key]: part };
}

function asDate(text: unknown): unknown {
  if (typeof text !== "string" || !ISO_DATE.test(text)) return text;
  // `Date` would roll 30 February over into March.
  const isReal = new Date(text.slice(0, 10)).getUTCDate() === Number(text.slice(8, 10)) && !Number.isNaN(Date.parse(text));
  return isReal ? new Date(text) : text;
}

/** It gives `value` itself if no leaf changes. */
function mapLeaves(value: any, change: (leaf: unknown) => unknown): unknown {
  if (!Array.isArray(value) && (!isObject(value) || value["toJSON"])) return change(value);
  const entries = Object.entries(value).map(([key, part]) => [key, mapLeaves(part, change)] as const);
  if (entries.every(([key, part]) => part === own(value, key))) return value;
  return Array.isArray(value) ? entries.map(([, part]) => part) : Object.fromEntries(entries);
}

export function skillContext(ctx: CallerContext): SkillContext {
  if (ctx.resolve && ctx.signal) return ctx as SkillContext;
  const lookUp = (name: string): unknown => {
    if (ctx[name] !== undefined) return ctx[name];
    const help = "pass it to runSkill, or return it from the module that `[run] context` names in skills.toml";
    throw new SkillError("unknown_service", `ctx has no service called ${name}; ${help}`);
  };
  const added = { resolve: ctx.resolve?.bind(ctx) ?? lookUp, signal: ctx.signal ?? new platform.AbortController().signal };
  return withAdded(ctx, added);
}

/** `services` and `added` as one object. A class's methods and getters still act on `services`, which may have private fields. */
export function withAdded(services: any, added: object): any {
  return new Proxy(Object.assign(Object.create(null), services, added), {
    has: (joined, key) => key in joined || key in services,
    get(joined, key) {
      if (key in joined) return joined[key];
      const inherited = services[key];
      return typeof inherited === "function" && key !== "constructor" ? inherited.bind(services) : inherited;
    },
  });
}
