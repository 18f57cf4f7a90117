/** A JSON Schema. */
export type Schema = boolean | { readonly [keyword: string]: unknown };

/** What a caller hands to a skill: its own services, and settings for generated skills. */
export interface CallerContext {
  /** Finds a service by name. The default looks in this object. */
  resolve?(name: string): unknown;
  /** Where `http` skills send their requests, such as `http://localhost:3333`. */
  baseUrl?: string;
  /** Headers for every request. A call's own go on top. */
  headers?: Record<string, string>;
  /** More texts that no error may show, besides the values of those headers. */
  redact?: readonly string[];
  /** Used in place of the global `fetch`. */
  fetch?(url: string, init: any): Promise<any>;
  /** In milliseconds. The default is 30 seconds for a request and 10 minutes for a command. */
  timeout?: number;
  /** An `AbortSignal` that ends a request or a command early. A module always gets one. */
  signal?: any;
  /** Environment variables for `command` skills, on top of the process's own. */
  env?: Record<string, string | undefined>;
  /** The project's root folder, if a bundler has moved this file. */
  root?: string;
  [service: string]: any;
}

/** What a skill's `run` is given. */
export interface SkillContext extends CallerContext {
  resolve<Service = any>(name: string): Service;
  /** An `AbortSignal` that fires when the call is cancelled or has timed out. */
  signal: any;
}

/** A skill that can be called. */
export interface Skill<I = any, O = any> {
  id: string;
  description: string;
  input?: Schema | object | undefined;
  output?: Schema | object | undefined;
  run(input: I, ctx: SkillContext): O | Promise<O>;
}

/** What a generated module says of itself. */
export interface Definition {
  readonly id: string;
  readonly description: string;
  readonly input?: Schema;
  readonly output?: Schema;
}

/** A generated skill, typed by its schemas. */
export interface GeneratedSkill<D extends Definition, Otherwise> extends Skill {
  run(
    input: D extends { input: infer S } ? FromSchema<S> : unknown,
    ctx?: CallerContext,
  ): Promise<D extends { output: infer S } ? FromSchema<S> : Otherwise>;
}

/** The type of the values that a schema allows, or a wider one. */
export type FromSchema<S> = S extends { const: infer Value }
  ? Value
  : S extends { enum: readonly (infer Value)[] }
    ? Value
    : S extends { anyOf: readonly (infer Choice)[] } | { oneOf: readonly (infer Choice)[] }
      ? FromSchema<Choice>
      : S extends { type: infer Name }
        ? FromTypeName<S, Name extends readonly (infer Each)[] ? Each : Name>
        : unknown;

type FromTypeName<S, Name> = Name extends "object"
  ? FromObject<S>
  : Name extends "array"
    ? S extends { items: infer Item; prefixItems?: undefined }
      ? FromSchema<Item>[]
      : unknown[]
    : Name extends keyof Primitives
      ? Primitives[Name] | (Name extends "integer" ? (S extends { format: `${string}64` } ? bigint : never) : never)
      : unknown;

type Primitives = { string: string; number: number; integer: number; boolean: boolean; null: null };

type RequiredKey<S> = S extends { required: readonly (infer Key)[] } ? Key : never;

type FromObject<S> = S extends { properties: infer P }
  ? { -readonly [K in keyof P & RequiredKey<S>]: FromSchema<P[K]> } & {
      -readonly [K in Exclude<keyof P, RequiredKey<S>>]?: FromSchema<P[K]>;
    }
  : Record<string, S extends { additionalProperties: infer Value } ? FromSchema<Value> : unknown>;

/** A place at which a value departs from its schema. */
export interface Fault {
  /** A JSON pointer; `""` is the value itself. */
  field: string;
  message: string;
}

/** What `runSkill` and generated skills throw. */
export class SkillError extends Error {
  /** `SKILL_E002` for a stale manifest, `SKILL_E003` for bad input, or a word for the failure. */
  declare readonly code: string;
  /** For bad input, a JSON pointer to the first fault, and all the faults. */
  declare readonly field?: string;
  declare readonly faults?: Fault[];
  /** For a failed request, the response's status and body. */
  declare readonly status?: number;
  declare readonly body?: unknown;
  /** For a failed command, its exit code and output. */
  declare readonly exitCode?: number | null;
  declare readonly stdout?: string;
  declare readonly stderr?: string;

  constructor(code: string, message: string, details: object = {}) {
    super(`${code}: ${message}`);
    Object.assign(this, { name: "SkillError", code }, details);
  }
}

/** Globals by way of `any`, so that this file needs no type package. */
export const platform: any = globalThis;
