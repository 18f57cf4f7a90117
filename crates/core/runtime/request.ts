import { stringifyExactly } from "./json.ts";
import { type CallerContext, platform, SkillError } from "./types.ts";
import { invalidInput, isObject, own, pointer } from "./validate.ts";

/** How a value is written, in OpenAPI's terms. `json` is for a parameter that has `content`. */
interface Style {
  readonly style: string;
  readonly explode: boolean;
}

/** What a scanner says of a request. */
export interface HttpCall {
  readonly method: string;
  readonly url?: string;
  readonly unresolved?: string;
  /** The operation's own server: a URL, or a path under the base URL's origin. */
  readonly server?: string;
  readonly mediaType?: string;
  readonly accept?: string;
  /** By the JSON pointer of the value in the input. */
  readonly styles?: Readonly<Record<string, Style>>;
  readonly credentials?: readonly { readonly in: string; readonly name: string; readonly scheme?: string }[];
}

export interface PreparedRequest {
  url: any;
  method: string;
  headers: any;
  body: string | undefined;
  /** Whether `ctx.headers` were kept back, because the operation has a server of its own. */
  isElsewhere: boolean;
}

const FORM: Style = { style: "form", explode: true };
const SIMPLE: Style = { style: "simple", explode: false };
const DELIMITERS: Record<string, string> = { spaceDelimited: "%20", pipeDelimited: "%7C" };

/** `ctx.headers`, without the message that would quote a bad value. */
export function sharedHeaders(ctx: CallerContext): any {
  const headers = new platform.Headers();
  for (const [name, value] of Object.entries(ctx.headers ?? {})) {
    if (!setHeader(headers, name, value)) throw new SkillError("bad_header", `the header ${name} has a character that cannot be sent`);
  }
  return headers;
}

function setHeader(headers: any, name: string, value: string): boolean {
  try {
    headers.set(name, value);
    return true;
  } catch {
    return false;
  }
}

export function prepareRequest(id: string, call: HttpCall, input: any, ctx: CallerContext): PreparedRequest {
  if (call.url === undefined) throw new SkillError("unresolved", `${id} has no URL; ${call.unresolved}`);
  const base = baseOf(id, ctx.baseUrl || (call.server?.startsWith("http") ? call.server : undefined));
  const url = call.server === undefined ? new platform.URL(base) : new platform.URL(call.server, base);
  const isElsewhere = url.origin !== base.origin;
  const headers = isElsewhere ? new platform.Headers() : sharedHeaders(ctx);
  // `fetch` refuses a URL with a password, in a message that shows it.
  if (!isElsewhere && (base.username || base.password) && !headers.has("Authorization")) {
    // `btoa` takes one character for each byte.
    const bytes = `${base.username}:${base.password}`.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
    headers.set("Authorization", `Basic ${platform.btoa(bytes)}`);
  }
  url.username = url.password = "";

  const styleOf = (part: string, key: string): Style | undefined => own(call.styles, pointer(`/${part}`, key));
  const pairsOf = (part: string): string[] =>
    Object.entries(input[part] ?? {}).flatMap(([key, value]) => {
      const style = styleOf(part, key);
      if (!style && part === "query" && [value].flat().some((item) => isObject(item) && !item["toJSON"])) {
        throw invalidInput(id, [{ field: pointer("/query", key), message: "must not be an object" }]);
      }
      return formPairs(key, value, style ?? (isObject(value) ? { style: "json", explode: false } : FORM));
    });
  url.pathname = url.pathname.replace(/\/+$/, "") + fillPath(id, call.url, input.params, (name) => styleOf("params", name));
  // The input must not replace a key that the base URL holds.
  const preset: string[] = isElsewhere ? [] : base.search.slice(1).split("&").filter(Boolean);
  const isPreset = (pair: string): boolean => preset.some((fixed) => fixed.split("=")[0] === pair.split("=")[0]);
  url.search = [...preset, ...pairsOf("query").filter((pair) => !isPreset(pair))].join("&");
  for (const [name, value] of Object.entries(input.headers ?? {})) {
    if (value != null && !setHeader(headers, name, joined(value, styleOf("headers", name) ?? SIMPLE, String).join(","))) {
      throw invalidInput(id, [{ field: pointer("/headers", name), message: "is not a valid header" }]);
    }
  }
  if (input.cookies) headers.set("Cookie", [headers.get("Cookie"), ...pairsOf("cookies")].filter(Boolean).join("; "));
  if (call.accept && !headers.has("Accept")) headers.set("Accept", call.accept);

  const request = { url, method: call.method, headers, isElsewhere };
  if (input.body === undefined || call.method === "GET" || call.method === "HEAD") return { ...request, body: undefined };
  const chosen: string | null = headers.get("Content-Type");
  const mediaType = call.mediaType ?? (chosen?.includes("+json") ? chosen : "application/json");
  headers.set("Content-Type", mediaType);
  if (mediaType.includes("x-www-form-urlencoded")) return { ...request, body: pairsOf("body").join("&") };
  return { ...request, body: isJsonType(mediaType) ? stringifyExactly(input.body) : String(input.body) };
}

export function isJsonType(mediaType: string): boolean {
  return /[/+]json\s*(?:;|$)/i.test(mediaType);
}

function baseOf(id: string, written: string | undefined): any {
  if (!written) {
    const help = "set `base_url` under [[run.http]] in skills.toml, pass --base-url, or set ctx.baseUrl";
    throw new SkillError("no_base_url", `${id} needs a base URL: ${help}`);
  }
  if (!/^https?:\/\//i.test(written) || !platform.URL.canParse(written)) {
    throw new SkillError("no_base_url", "the base URL must be a URL that starts with http:// or https://");
  }
  return new platform.URL(written);
}

function asText(value: any): string {
  if (typeof value?.toJSON === "function") return String(value.toJSON());
  return typeof value === "object" ? stringifyExactly(value) : String(value);
}

/** The pieces of a value that go between delimiters: an array's items, or an object's keys and values. */
function joined(value: unknown, { style, explode }: Style, encode: (text: string) => string): string[] {
  if (style === "json") return [encode(stringifyExactly(value))];
  if (!isObject(value) || value["toJSON"]) return [value].flat().filter((item) => item != null).map((item) => encode(asText(item)));
  const entries = Object.entries(value).filter(([, part]) => part != null);
  return entries.flatMap(([key, part]) => (explode ? `${encode(key)}=${encode(asText(part))}` : [encode(key), encode(asText(part))]));
}

/** The encoded `key=value` pairs of a query, a form or a cookie. */
function formPairs(key: string, value: unknown, how: Style): string[] {
  if (value == null) return [];
  const hasKeys = isObject(value) && !value["toJSON"];
  if (how.style === "deepObject" && (hasKeys || Array.isArray(value))) {
    return Object.entries(value).flatMap(([inner, part]) => formPairs(`${key}[${inner}]`, part, how));
  }
  const pieces = joined(value, how, encodeURIComponent);
  const name = encodeURIComponent(key);
  if (how.explode) return hasKeys ? pieces : pieces.map((piece) => `${name}=${piece}`);
  return pieces.length ? [`${name}=${pieces.join(DELIMITERS[how.style] ?? ",")}`] : [];
}

/** One pass over the pattern, so that no value is taken for a placeholder or leaves its segment. */
function fillPath(id: string, pattern: string, params: unknown, styleOf: (name: string) => Style | undefined): string {
  const fill = (_: string, slash: string, name: string, isCatchAll: string): string => {
    const value = own(params, name) ?? "";
    if (isCatchAll && String(value) === "") return "";
    const segments = isCatchAll
      ? [value].flat().join("/").split("/").map(encodeURIComponent)
      : [pathSegment(name, value, styleOf(name) ?? SIMPLE)];
    // A URL parser reads these as steps up the path, however they are encoded.
    if (segments.some((segment) => /^\.{0,2}$/.test(segment))) {
      throw invalidInput(id, [{ field: pointer("/params", name), message: 'must not be empty, "." or ".."' }]);
    }
    return slash + segments.join("/");
  };
  return pattern.replace(/(\/?)\{([^{}*]+)(\*?)\}/g, fill) || "/";
}

function pathSegment(name: string, value: unknown, how: Style): string {
  if (how.style === "matrix") return formPairs(name, value, how).map((pair) => `;${pair}`).join("");
  const pieces = joined(value, how, encodeURIComponent);
  return how.style === "label" ? `.${pieces.join(how.explode ? "." : ",")}` : pieces.join(",");
}
