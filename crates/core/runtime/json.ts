import { platform } from "./types.ts";

/** Reads JSON. An integer beyond 2^53 becomes a `bigint`. */
export function parseExactly(text: string): any {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return platform.JSON.parse(text, (_: string, value: unknown, context: { source: string }) => {
    const isRounded = typeof value === "number" && !Number.isSafeInteger(value) && /^-?\d+$/.test(context.source);
    return isRounded ? BigInt(context.source) : value;
  });
}

/** Writes JSON. A `bigint` becomes a number with all its digits. */
export function stringifyExactly(value: unknown, indent = 0): string {
  const exact = (_: string, part: unknown): unknown => (typeof part === "bigint" ? platform.JSON.rawJSON(String(part)) : part);
  return JSON.stringify(value, exact, indent);
}
