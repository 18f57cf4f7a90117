// The official MCP client, connected to `skillmap serve` in a project.
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { SKILLMAP } from "./project.ts";

export async function connect(repo, ...args) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: SKILLMAP, args: ["serve", ...args], cwd: repo.root, env: repo.env, stderr: "ignore" }));
  const tool = (name, input = {}, options = {}) => client.callTool({ name, arguments: input }, options);
  return {
    client,
    tool,
    text: async (name, input) => (await tool(name, input)).content[0].text,
    [Symbol.asyncDispose]: () => client.close(),
  };
}

export async function eventually(holds) {
  while (!(await holds())) await Bun.sleep(20);
}
