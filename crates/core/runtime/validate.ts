import { FORMATS } from "./formats.ts";
import { type Fault, type Schema, SkillError } from "./types.ts";

type Keywords = Record<string, any>;
type Check = (schema: Schema | undefined, value: unknown, field: string) => Fault[];

/** An error lists no more faults than this. */
const MOST_FAULTS = 50;

/** Checks a value against a JSON Schema of draft 7 or 2020-12. An `undefined` key is absent. */
export function findFaults(root: Schema | undefined, input: unknown): Fault[] {
  const check: Check = (schema, value, field) => {
    if (schema === false) return [{ field, message: "is not allowed" }];
    if (Object(schema)["~standard"] && schema !== root) {
      return fromIssues(Object(schema)["~standard"].validate(value).issues ?? [], field);
    }
    if (!isObject(schema) || (value === null && schema["nullable"] === true)) return [];
    const message = checkOwn(schema, value);
    if (message) return [{ field, message }];
    const faults = [
      ...check(follow(root, schema["$ref"]), value, field),
      ...(Array.isArray(value) ? checkItems(schema, value, field, check) : []),
      ...(isObject(value) ? checkProperties(schema, value, field, check) : []),
      ...checkCombined(schema, value, field, check),
    ];
    if (faults.length) return faults;
    // TypeBox keeps the functions of `Type.Refine` here.
    const refinements: Keywords[] = Object(schema)["~refine"] ?? [];
    const failed = refinements.filter((refinement) => !refinement["check"](value));
    return failed.map((refinement) => ({ field, message: `is refused: ${refinement["error"](value)}` }));
  };
  return check(root, input, "");
}

/** The keys on the way to one of Standard Schema's issues. */
export function issuePath(issue: Keywords): string[] {
  return Array.from<any, string>(issue["path"] ?? [], (step) => String(step?.key ?? step));
}

export function fromIssues(issues: readonly Keywords[], start = ""): Fault[] {
  return Array.from(issues, (issue) => ({
    field: issuePath(issue).reduce(pointer, start),
    message: `is refused: ${issue["message"]}`,
  }));
}

/** Throws `SKILL_E003` unless `input` matches `schema`. */
export function assertInput(id: string, schema: Schema | undefined, input: unknown): void {
  const faults = findFaults(schema, input);
  if (faults.length) throw invalidInput(id, faults);
}

export function invalidInput(id: string, faults: Fault[]): SkillError {
  return faultError("SKILL_E003", `bad input for ${id}`, faults);
}

export function faultError(code: string, lead: string, all: Fault[]): SkillError {
  const faults = all.slice(0, MOST_FAULTS);
  const listed = faults.map(({ field, message }) => `${field || "it"} ${message}`);
  if (all.length > faults.length) listed.push(`and ${all.length - faults.length} more`);
  return new SkillError(code, `${lead}: ${listed.join("; ")}`, { field: faults[0]?.field, faults });
}

export function pointer(field: string, key: string | number): string {
  return `${field}/${String(key).replace(/~/g, "~0").replace(/\//g, "~1")}`;
}

/** A key's value, never one that the object inherits. */
export function own(object: any, key: string): any {
  return Object.prototype.hasOwnProperty.call(object ?? {}, key) ? object[key] : undefined;
}

export function isObject(value: unknown): value is Keywords {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function presentKeys(object: Keywords): string[] {
  return Object.keys(object).filter((key) => object[key] !== undefined);
}

function isEqual(a: any, b: any): boolean {
  if (typeof a === "bigint" || typeof b === "bigint") return isNumber(a) && isNumber(b) && !(a < b) && !(a > b);
  if (typeof a !== "object" || typeof b !== "object" || !a || !b) return a === b;
  const keys = presentKeys(a);
  const isAlike = Array.isArray(a) === Array.isArray(b) && keys.length === presentKeys(b).length;
  return isAlike && keys.every((key) => isEqual(a[key], own(b, key)));
}

function isNumber(value: unknown): value is number | bigint {
  return typeof value === "bigint" || Number.isFinite(value);
}

function hasType(value: unknown, type: string): boolean {
  if (type === "integer") return typeof value === "bigint" || Number.isInteger(value);
  if (type === "number") return isNumber(value);
  if (type === "object") return isObject(value);
  if (type === "array") return Array.isArray(value);
  return type === "null" ? value === null : typeof value === type;
}

function matches(pattern: string | RegExp, text: string): boolean {
  if (pattern instanceof RegExp) return text.search(pattern) >= 0;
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

/** Text with a stray `%` stays as it is. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function follow(root: Schema | undefined, reference: unknown): Schema | undefined {
  if (typeof reference !== "string" || !reference.startsWith("#")) return undefined;
  const keys = percentDecoded(reference).split("/").slice(1);
  return keys.reduce((at, key) => own(at, key.replace(/~1/g, "/").replace(/~0/g, "~")), root);
}

function checkSize(size: number, least: number, most: number, unit: string): string | undefined {
  if (size < least) return `must have at least ${least} ${unit}`;
  return size > most ? `must have at most ${most} ${unit}` : undefined;
}

function isMultiple(value: number | bigint, step: number): boolean {
  if (typeof value === "bigint" && Number.isInteger(step)) return Number(value % BigInt(step)) === 0;
  // 0.3 / 0.1 is not quite 3.
  const times = Number(value) / step;
  const slack = Number.isInteger(step) ? 0 : Math.abs(times) * Number.EPSILON * 4;
  return !(Math.abs(times - Math.round(times)) > slack);
}

/** The keywords that need no other schema. A comparison with an absent bound is false. */
function checkOwn(schema: Keywords, value: unknown): string | undefined {
  const { type, minimum, maximum, exclusiveMinimum, exclusiveMaximum, multipleOf, pattern, format } = schema;
  const types: string[] = [type ?? []].flat();
  if (types.length && !types.some((name) => hasType(value, name))) return `must be ${types.join(" or ")}`;
  const choices: unknown[] | undefined = schema["enum"];
  if (choices && !choices.some((choice) => isEqual(choice, value))) return `must be one of ${JSON.stringify(choices)}`;
  if ("const" in schema && !isEqual(schema["const"], value)) return `must be ${JSON.stringify(schema["const"])}`;
  if (isNumber(value)) {
    if (value < minimum) return `must be at least ${minimum}`;
    if (value > maximum) return `must be at most ${maximum}`;
    if (value <= exclusiveMinimum) return `must be above ${exclusiveMinimum}`;
    if (value >= exclusiveMaximum) return `must be below ${exclusiveMaximum}`;
    if (multipleOf !== undefined && !isMultiple(value, multipleOf)) return `must be a multiple of ${multipleOf}`;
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

function checkItems(schema: Keywords, items: unknown[], field: string, check: Check): Fault[] {
  const { prefixItems = [], items: each, additionalItems, contains, minContains = 1, maxContains } = schema;
  const [leading, rest] = Array.isArray(each) ? [each, additionalItems] : [prefixItems, each];
  if (contains !== undefined) {
    const matching = items.filter((item) => !check(contains, item, field).length).length;
    const message = checkSize(matching, minContains, maxContains, "matching items");
    if (message) return [{ field, message }];
  }
  return items.flatMap((item, index) => check(leading[index] ?? rest, item, pointer(field, index)));
}

function checkProperties(schema: Keywords, object: Keywords, field: string, check: Check): Fault[] {
  const { required, properties, patternProperties = {}, additionalProperties, propertyNames } = schema;
  const keys = presentKeys(object);
  const dependents = ["dependentRequired", "dependentSchemas", "dependencies"].flatMap((keyword) =>
    keys.map((key) => own(schema[keyword], key)),
  );
  const needed: string[] = [required, ...dependents].filter(Array.isArray).flat();
  const missing = needed.filter((key) => own(object, key) === undefined);
  const checkKey = (key: string): Fault[] => {
    const at = pointer(field, key);
    if (check(propertyNames, key, at).length) return [{ field: at, message: "is not an allowed key" }];
    const patterns = Object.keys(patternProperties).filter((pattern) => matches(pattern, key));
    const named = [own(properties, key), ...patterns.map((pattern) => patternProperties[pattern])];
    const schemas = named.filter((one) => one !== undefined);
    return (schemas.length ? schemas : [additionalProperties]).flatMap((one) => check(one, object[key], at));
  };
  return [
    ...missing.map((key) => ({ field: pointer(field, key), message: "is required" })),
    ...keys.flatMap(checkKey),
    ...dependents.flatMap((one) => check(one, object, field)),
  ];
}

function checkCombined(schema: Keywords, value: unknown, field: string, check: Check): Fault[] {
  const against = (one: Schema | undefined): Fault[] => check(one, value, field);
  for (const keyword of ["anyOf", "oneOf"]) {
    const choices: Schema[] | undefined = schema[keyword];
    if (!choices) continue;
    const faults = choices.flatMap((choice) => against(choice)[0] ?? []);
    if (faults.length === choices.length) return [likeliest(faults, field)];
    if (keyword === "oneOf" && faults.length < choices.length - 1) return [{ field, message: "must match only one choice" }];
  }
  if (schema["not"] !== undefined && !against(schema["not"]).length) return [{ field, message: "is not allowed" }];
  const branch = schema["if"] === undefined ? undefined : schema[against(schema["if"]).length ? "else" : "then"];
  return [...(schema["allOf"] ?? []), branch].flatMap(against);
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
