export const skill = {
  id: "{{name}}",
  description: "Say what this skill does and when to use it.",
  input: {
    type: "object",
    properties: { name: { type: "string" } },
    required: ["name"],
  },
  output: {
    type: "object",
    properties: { greeting: { type: "string" } },
  },
  async run({ name }: { name: string }): Promise<{ greeting: string }> {
    return { greeting: `Hello, ${name}` };
  },
};

export default skill;
