// Calls skills for skillmap. Each line of stdin is a request, so that no input lies on disk. Each
// reply is a line of stdout that starts with the request's marker, which a skill's own output lacks.
import { createInterface } from "node:readline";

const write = process.stdout.write.bind(process.stdout);

async function call({ runtime, entry, input, ctx }: Record<string, any>): Promise<string> {
  try {
    const module = await import(runtime);
    // Some runners load a `.ts` file as CommonJS.
    const { runSkill } = module.runSkill ? module : module.default;
    const result: unknown = await runSkill({ skills: [entry] }, entry.id, input, ctx);
    return JSON.stringify({ result });
  } catch (thrown) {
    const { name, message, stack, code, field, status, body }: Record<string, unknown> = Object(thrown);
    // A fault in the skill's own code is of little use without its place.
    if (name !== "SkillError" && stack) console.error(stack);
    return JSON.stringify({ error: { message: String(message ?? thrown), code, field, status, body } });
  }
}

for await (const line of createInterface({ input: process.stdin })) {
  const request = JSON.parse(line);
  const reply = await call(request);
  await new Promise((written) => write(`${request.marker}${reply}\n`, written));
}
// A skill may leave a connection or a timer open.
process.exit(0);
