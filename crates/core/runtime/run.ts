import { modules } from "./project.ts";
import { acceptInput, runModule, skillContext } from "./module.ts";
import { type CallerContext, type Skill, SkillError } from "./types.ts";
import { own } from "./validate.ts";

/** As much of `manifest.json` as a call needs. */
export interface Manifest {
  skills: readonly { id: string; kind?: string; input?: unknown }[];
}

/** The id of each skill that can be called. */
export type SkillId = keyof typeof modules;

type Exports<Id extends SkillId> = Awaited<ReturnType<(typeof modules)[Id]>>;
type SkillOf<Id extends SkillId> =
  Exports<Id> extends { skill: infer Named } ? Named : Exports<Id> extends { default: infer Default } ? Default : unknown;

/** What the skill with this id takes. Keys to which its schema gives a default are optional. */
export type SkillInput<Id extends SkillId> =
  SkillOf<Id> extends { input: { "~standard": { types?: { input: infer Input } | undefined } } }
    ? Input
    : SkillOf<Id> extends { run(input: infer Input, ...rest: any[]): unknown }
      ? Input
      : unknown;

/** What the skill with this id gives. */
export type SkillOutput<Id extends SkillId> =
  SkillOf<Id> extends { output: { "~standard": { types?: { output: infer Output } | undefined } } }
    ? Output
    : SkillOf<Id> extends { run(...args: any[]): infer Output }
      ? Awaited<Output>
      : unknown;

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
  const loaded = await own(modules, id)?.();
  const skill: Skill | undefined = loaded?.skill ?? loaded?.default;
  if (!skill) throw new SkillError("SKILL_E002", `the manifest is stale for ${id}; run \`skillmap generate\``);
  // A generated skill checks its own input.
  if (entry.kind === "http" || entry.kind === "command") return skill.run(value, skillContext(ctx));
  return runModule(id, skill, await acceptInput(id, skill.input, value), ctx);
}
