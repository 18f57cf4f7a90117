import { modules } from "./project.ts";
import { type CallerContext, type Schema, type Skill, type SkillContext, SkillError } from "./types.ts";
import { assertInput, invalidInput, own, pointer } from "./validate.ts";

/** As much of `manifest.json` as a call needs. */
export interface Manifest {
  skills: readonly { id: string; kind?: string; input?: unknown }[];
}

/** The id of each skill that can be called. */
export type SkillId = keyof typeof modules;

type RunOf<Id extends SkillId> = Awaited<ReturnType<(typeof modules)[Id]>>["skill"]["run"];

/** What the skill with this id takes. */
export type SkillInput<Id extends SkillId> =
  RunOf<Id> extends (input: infer Input, ...rest: any[]) => unknown ? Input : unknown;

/** What the skill with this id gives. */
export type SkillOutput<Id extends SkillId> =
  RunOf<Id> extends (...args: any[]) => infer Output ? Awaited<Output> : unknown;

/** Validates `input` against the skill's schema, then runs the skill. */
export function runSkill<Id extends SkillId>(
  manifest: Manifest,
  id: Id,
  input: SkillInput<Id>,
  ctx?: CallerContext,
): Promise<SkillOutput<Id>>;
/** The same, for an id that is known only at run time. */
export function runSkill<Id extends string>(
  manifest: Manifest,
  id: string extends Id ? Id : never,
  input: unknown,
  ctx?: CallerContext,
): Promise<unknown>;
export async function runSkill(manifest: Manifest, id: string, input: unknown, ctx: CallerContext = {}): Promise<unknown> {
  const entry = manifest.skills.find((skill) => skill.id === id);
  if (!entry) throw new SkillError("unknown_skill", `the manifest has no skill ${id}`);
  if (entry.kind === "instructions") {
    throw new SkillError("not_callable", `${id} is instructions; read them with \`skillmap invoke\``);
  }
  const value = input === undefined ? {} : input;
  // Before the import, so that bad input runs none of the skill's code. A generated skill checks
  // its own input.
  if (entry.kind !== "http" && entry.kind !== "command") assertInput(id, entry.input as Schema, value);
  const skill: Skill | undefined = (await own(modules, id)?.())?.skill;
  if (!skill) throw new SkillError("SKILL_E002", `the manifest is stale for ${id}; run \`skillmap generate\``);
  return skill.run(entry.kind === "module" ? await accepted(skill, value) : value, withResolve(ctx));
}

/** The manifest's schema is wider wherever the source could not be read statically. */
async function accepted({ id, input: schema }: Skill, value: unknown): Promise<unknown> {
  if (!("safeParseAsync" in Object(schema))) {
    assertInput(id, schema as Schema, value);
    return value;
  }
  const { success, data, error } = await Object(schema).safeParseAsync(value);
  if (success) return data;
  const [{ path, message }] = error.issues;
  throw invalidInput(id, { field: path.reduce(pointer, ""), message: `is refused: ${message}` });
}

function withResolve(ctx: CallerContext): SkillContext {
  if (ctx.resolve) return ctx as SkillContext;
  const resolve = (name: string): any => {
    if (ctx[name] === undefined) throw new SkillError("unknown_service", `ctx has no service called ${name}`);
    return ctx[name];
  };
  return Object.assign(Object.create(Object.getPrototypeOf(ctx)), ctx, { resolve });
}
