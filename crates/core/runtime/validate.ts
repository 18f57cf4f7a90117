import { FORMATS } from "./formats.ts";
import { type Schema, SkillError } from "./types.ts";

/** The first place at which a value departs from its schema. */
export interface Fault {
  /** A JSON pointer; `""` is the value itself. */
  field: string;
  message: string;
}

type Keywords = Record<string, any>;
type Check = (schema: Schema | undefined, value: unknown, field: string) => Fault | undefined;

/** Checks a value against a JSON Schema of draft 7 or 2020-12. An `undefined` key is absent. */
export function validate(root: Schema | undefined, input: unknown): Fault | undefined {
  const check: Check = (schema, value, field) => {
    if (schema === false) return { field, message: "is not allowed" };
    if (!isObject(schema) || (value === null && schema["nullable"] === true)) return undefined;
    const message = checkOwn(schema, value);
    if (message) return { field, message };
    return (
      check(follow(root, schema["$ref"]), value, field) ??
      (Array.isArray(value) ? checkItems(schema, value, field, check) : undefined) ??
      (isObject(value) ? checkProperties(schema, value, field, check) : undefined) ??
      checkCombined(schema, value, field, check)
    );
  };
  return check(root, input, "");
}

/** Throws `SKILL_E003` unless `input` matches `schema`. */
export function assertInput(id: string, schema: Schema | undefined, input: unknown): void {
  const fault = validate(schema, input);
  if (fault) throw invalidInput(id, fault);
}

export function invalidInput(id: string, { field, message }: Fault): SkillError {
  return new SkillError("SKILL_E003", `bad input for ${id}: ${field || "it"} ${message}`, { field });
}

export function pointer(field: string, key: string | number): string {
  return `${field}/${String(key).replace(/~/g, "~0").replace(/\//g, "~1")}`;
}

/** A key's value, never one that the object inherits. */
export function own(object: any, key: string): any {
  return Object.prototype.hasOwnProperty.call(object ?? {}, key) ? object[key] : undefined;
}

function isObject(value: unknown): value is Keywords {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function presentKeys(object: Keywords): string[] {
  return Object.keys(object).filter((key) => object[key] !== undefined);
}

function isEqual(a: any, b: any): boolean {
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  const keys = presentKeys(a);
  const isAlike = Array.isArray(a) === Array.isArray(b) && keys.length === presentKeys(b).length;
  return isAlike && keys.every((key) => isEqual(a[key], own(b, key)));
}

function hasType(value: unknown, type: string): boolean {
  if (type === "integer") return Number.isInteger(value);
  if (type === "number") return Number.isFinite(value);
  if (type === "object") return isObject(value);
  if (type === "array") return Array.isArray(value);
  return type === "null" ? value === null : typeof value === type;
}

function matches(pattern: string, text: string): boolean {
  // People write escapes such as `\-` that only the older syntax allows.
  for (const flags of ["u", ""]) {
    try {
      return new RegExp(pattern, flags).test(text);
    } catch {
      continue;
    }
  }
  // Another language's syntax is left for the server to check.
  return true;
}

function follow(root: Schema | undefined, reference: unknown): Schema | undefined {
  if (typeof reference !== "string" || !reference.startsWith("#")) return undefined;
  const keys = decodeURIComponent(reference).split("/").slice(1);
  return keys.reduce((at, key) => own(at, key.replace(/~1/g, "/").replace(/~0/g, "~")), root);
}

function firstFault<T>(items: readonly T[], check: (item: T, index: number) => Fault | undefined): Fault | undefined {
  let fault: Fault | undefined;
  items.some((item, index) => (fault = check(item, index)));
  return fault;
}

function checkSize(size: number, least: number, most: number, unit: string): string | undefined {
  if (size < least) return `must have at least ${least} ${unit}`;
  return size > most ? `must have at most ${most} ${unit}` : undefined;
}

/** The keywords that need no other schema. A comparison with an absent bound is false. */
function checkOwn(schema: Keywords, value: unknown): string | undefined {
  const { type, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, pattern, format } = schema;
  const types: string[] = [type ?? []].flat();
  if (types.length && !types.some((name) => hasType(value, name))) return `must be ${types.join(" or ")}`;
  const choices: unknown[] | undefined = schema["enum"];
  if (choices && !choices.some((choice) => isEqual(choice, value))) return `must be one of ${JSON.stringify(choices)}`;
  if ("const" in schema && !isEqual(schema["const"], value)) return `must be ${JSON.stringify(schema["const"])}`;
  if (typeof value === "number") {
    if (value < minimum) return `must be at least ${minimum}`;
    if (value > maximum) return `must be at most ${maximum}`;
    if (value <= exclusiveMinimum) return `must be above ${exclusiveMinimum}`;
    if (value >= exclusiveMaximum) return `must be below ${exclusiveMaximum}`;
    // 0.3 / 0.1 is not quite 3.
    const times = value / multipleOf;
    const slack = Number.isInteger(multipleOf) ? 0 : Math.abs(times) * Number.EPSILON * 4;
    if (Math.abs(times - Math.round(times)) > slack) return `must be a multiple of ${multipleOf}`;
  } else if (typeof value === "string") {
    if (pattern !== undefined && !matches(pattern, value)) return `must match /${pattern}/`;
    if (FORMATS.get(format)?.(value) === false) return `must be a valid ${format}`;
    return checkSize(Array.from(value).length, schema["minLength"], schema["maxLength"], "characters");
  } else if (Array.isArray(value)) {
    const repeats = (item: unknown, index: number): boolean => value.findIndex((other) => isEqual(item, other)) < index;
    if (schema["uniqueItems"] && value.some(repeats)) return "must not repeat an item";
    return checkSize(value.length, schema["minItems"], schema["maxItems"], "items");
  } else if (isObject(value)) {
    return checkSize(presentKeys(value).length, schema["minProperties"], schema["maxProperties"], "keys");
  }
  return undefined;
}

function checkItems(schema: Keywords, items: unknown[], field: string, check: Check): Fault | undefined {
  const { prefixItems = [], items: each, additionalItems, contains, minContains = 1, maxContains } = schema;
  const [leading, rest] = Array.isArray(each) ? [each, additionalItems] : [prefixItems, each];
  if (contains !== undefined) {
    const matching = items.filter((item) => !check(contains, item, field)).length;
    const message = checkSize(matching, minContains, maxContains, "matching items");
    if (message) return { field, message };
  }
  return firstFault(items, (item, index) => check(leading[index] ?? rest, item, pointer(field, index)));
}

function checkProperties(schema: Keywords, object: Keywords, field: string, check: Check): Fault | undefined {
  const { required, properties, patternProperties = {}, additionalProperties, propertyNames } = schema;
  const keys = presentKeys(object);
  const dependents = ["dependentRequired", "dependentSchemas", "dependencies"].flatMap((keyword) =>
    keys.map((key) => own(schema[keyword], key)),
  );
  const needed: string[] = [required, ...dependents].filter(Array.isArray).flat();
  const missing = needed.find((key) => own(object, key) === undefined);
  if (missing !== undefined) return { field: pointer(field, missing), message: "is required" };
  const checkKey = (key: string): Fault | undefined => {
    const at = pointer(field, key);
    if (check(propertyNames, key, at)) return { field: at, message: "is not an allowed key" };
    const patterns = Object.keys(patternProperties).filter((pattern) => matches(pattern, key));
    const named = [own(properties, key), ...patterns.map((pattern) => patternProperties[pattern])];
    const schemas = named.filter((one) => one !== undefined);
    return firstFault(schemas.length ? schemas : [additionalProperties], (one) => check(one, object[key], at));
  };
  return firstFault(keys, checkKey) ?? firstFault(dependents, (one) => check(one, object, field));
}

function checkCombined(schema: Keywords, value: unknown, field: string, check: Check): Fault | undefined {
  const against = (one: Schema | undefined): Fault | undefined => check(one, value, field);
  for (const keyword of ["anyOf", "oneOf"]) {
    const choices: Schema[] | undefined = schema[keyword];
    if (!choices) continue;
    const faults = choices.flatMap((choice) => against(choice) ?? []);
    if (faults.length === choices.length) return likeliest(faults, field);
    if (keyword === "oneOf" && faults.length < choices.length - 1) return { field, message: "must match only one choice" };
  }
  if (schema["not"] !== undefined && !against(schema["not"])) return { field, message: "is not allowed" };
  const branch = schema["if"] === undefined ? undefined : schema[against(schema["if"]) ? "else" : "then"];
  return firstFault<Schema | undefined>([...(schema["allOf"] ?? []), branch], against);
}

/** Of the faults in a union's choices, that of the choice which the caller seems to have meant. */
function likeliest(faults: Fault[], field: string): Fault {
  const depth = (fault: Fault): number => fault.field.split("/").length;
  const sharing = (fault: Fault): number => faults.filter((other) => other.field === fault.field).length;
  // The other choices of a tagged union all fail at the tag.
  const isWrongTag = (fault: Fault): number => Number(fault.message.startsWith('must be "'));
  const ranked = [...faults].sort((a, b) => depth(b) - depth(a) || sharing(a) - sharing(b) || isWrongTag(a) - isWrongTag(b));
  const at = ranked[0]?.field ?? field;
  const messages = new Set(faults.filter((fault) => fault.field === at).map((fault) => fault.message));
  return { field: at, message: Array.from(messages).join(", or ") || "is not allowed" };
}
