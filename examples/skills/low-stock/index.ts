import type { DatabaseSync } from "node:sqlite";
import type { SkillContext } from "@mandujs/skills";

export const skill = {
  id: "low-stock",
  description: "List the books that are about to sell out.",
  readOnly: true,
  input: {
    type: "object",
    properties: { below: { type: "integer", minimum: 1 } },
    required: ["below"],
  },
  async run({ below }: { below: number }, ctx: SkillContext): Promise<{ books: object[] }> {
    const db = ctx.resolve<DatabaseSync>("db");
    return { books: db.prepare("SELECT title, stock FROM books WHERE stock < ?").all(below) };
  },
};
