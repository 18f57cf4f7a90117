// Calls one skill for `skillmap run`. The outcome goes to a file, so that nothing that the skill
// prints can be taken for it.
import { readFileSync, writeFileSync } from "node:fs";

const beside = (name: string): URL => new URL(name, import.meta.url);
const { runtime, entry, input, ctx } = JSON.parse(readFileSync(beside("call.json"), "utf8"));

let outcome: string;
try {
  const module = await import(runtime);
  // Some runners load a `.ts` file as CommonJS.
  const { runSkill } = module.runSkill ? module : module.default;
  const result: unknown = await runSkill({ skills: [entry] }, entry.id, input, ctx);
  outcome = JSON.stringify({ result });
} catch (thrown) {
  const { name, message, stack, code, field, status, body }: Record<string, unknown> = Object(thrown);
  // A fault in the skill's own code is of little use without its place.
  if (name !== "SkillError" && stack) console.error(stack);
  outcome = JSON.stringify({ error: { message: String(message ?? thrown), code, field, status, body } });
}
writeFileSync(beside("outcome.json"), outcome);
// A skill may leave a connection or a timer open.
process.stdout.write("", () => process.exit(0));
