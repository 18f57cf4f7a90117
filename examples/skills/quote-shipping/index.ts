import type { Skill } from "@mandujs/skills";

const CENTS_PER_BOOK = 150;

export const skill: Skill<{ books: number }, { cents: number }> = {
  id: "quote-shipping",
  description: "Quote the shipping cost of an order.",
  input: {
    type: "object",
    properties: { books: { type: "integer", minimum: 1 } },
    required: ["books"],
  },
  output: { type: "object", properties: { cents: { type: "integer" } } },
  async run({ books }) {
    return { cents: 300 + books * CENTS_PER_BOOK };
  },
};

export default skill;
