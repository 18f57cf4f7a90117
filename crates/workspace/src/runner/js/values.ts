// What may cross between skillmap and a skill, which is JSON and nothing that JSON would change.
import { type Fault } from "../../../../core/runtime/types.ts";
import { faultError, invalidInput, pointer } from "../../../../core/runtime/validate.ts";

/** A module expects numbers, so an integer that no number holds is refused. */
export function withPlainNumbers(id: string, input: unknown): unknown {
  const faults: Fault[] = [];
  const convert = (value: unknown, field: string): unknown => {
    if (typeof value === "bigint") {
      if (Number.isFinite(Number(value)) && BigInt(Number(value)) === value) return Number(value);
      faults.push({ field, message: "is an integer beyond 2^53, which a module would get rounded; pass it as text" });
    }
    if (typeof value !== "object" || value === null) return value;
    if (Array.isArray(value)) return value.map((item, index) => convert(item, pointer(field, index)));
    return Object.fromEntries(Object.entries(value).map(([key, part]) => [key, convert(part, pointer(field, key))]));
  };
  const plain = convert(input, "");
  if (faults.length) throw invalidInput(id, faults);
  return plain;
}

/** The result as plain data. Bytes become `{ base64, mediaType }`. */
export function asJsonData(id: string, result: unknown): unknown {
  const faults: Fault[] = [];
  const around = new Set<unknown>();
  const convert = (given: any, field: string): unknown => {
    if (given instanceof Uint8Array) return { base64: Buffer.from(given).toString("base64"), mediaType: Object(given).mediaType };
    const value = typeof given?.toJSON === "function" ? given.toJSON() : given;
    const flaw = around.has(value) ? "a circular reference" : notJson(value);
    if (flaw) faults.push({ field, message: `is ${flaw}` });
    if (flaw || typeof value !== "object" || value === null) return value;
    around.add(value);
    const data = Array.isArray(value)
      ? value.map((item, index) => convert(item, pointer(field, index)))
      : Object.fromEntries(Object.entries(value).map(([key, part]) => [key, convert(part, pointer(field, key))]));
    around.delete(value);
    return data;
  };
  const data = convert(result ?? null, "");
  if (faults.length) throw faultError("bad_output", `${id} has run, but JSON cannot hold its result`, faults);
  return data;
}

/** What the value is, if `JSON.stringify` would lose it. */
function notJson(value: unknown): string | undefined {
  if (typeof value === "number") return Number.isFinite(value) ? undefined : String(value);
  if (typeof value === "function" || typeof value === "symbol") return `a ${typeof value}`;
  if (typeof value !== "object" || value === null || Array.isArray(value)) return undefined;
  const tag = Object.prototype.toString.call(value).slice("[object ".length, -1);
  return tag === "Object" || tag === "Module" ? undefined : `a value of type ${tag}`;
}
