import { type CallerContext, type Definition, type GeneratedSkill, platform, SkillError } from "./types.ts";
import { assertInput, invalidInput, own, pointer } from "./validate.ts";

interface HttpDefinition extends Definition {
  readonly call: { readonly method: string; readonly url?: string; readonly unresolved?: string };
}

/** A skill that sends one request and gives the body of a 2xx response. */
export function httpSkill<const D extends HttpDefinition>(definition: D): GeneratedSkill<D, unknown> {
  const { call: _call, ...described } = definition;
  return { ...described, run: (input, ctx = {}) => sendRequest(definition, input ?? {}, ctx) };
}

async function sendRequest({ id, input: schema, call }: HttpDefinition, input: any, ctx: CallerContext): Promise<any> {
  const headers = new platform.Headers(ctx.headers);
  // A header that the caller always sends, such as a token, need not pass through the agent.
  const needed: string[] = Object(schema).properties?.headers?.required ?? [];
  const shared = Object.fromEntries(needed.filter((name) => headers.has(name)).map((name) => [name, headers.get(name)]));
  assertInput(id, schema, Object.keys(shared).length ? { ...input, headers: { ...shared, ...input.headers } } : input);
  if (call.url === undefined) throw new SkillError("unresolved", `${id} has no URL; ${call.unresolved}`);
  if (!ctx.baseUrl) {
    throw new SkillError("no_base_url", `${id} needs a base URL: set ctx.baseUrl, or pass --base-url to skillmap`);
  }
  if (!/^https?:\/\//i.test(ctx.baseUrl) || !platform.URL.canParse(ctx.baseUrl)) {
    throw new SkillError("no_base_url", "the base URL must be a URL that starts with http:// or https://");
  }
  const url = new platform.URL(ctx.baseUrl);
  url.pathname = url.pathname.replace(/\/+$/, "") + fillPath(id, call.url, input.params);
  for (const [key, value] of Object.entries(input.query ?? {})) {
    for (const item of [value].flat().filter((one) => one != null)) {
      if (String(item) === "[object Object]") throw invalidInput(id, { field: pointer("/query", key), message: "must not be an object" });
      url.searchParams.append(key, String(item));
    }
  }
  for (const [name, value] of Object.entries(input.headers ?? {})) {
    try {
      if (value != null) headers.set(name, String(value));
    } catch {
      throw invalidInput(id, { field: pointer("/headers", name), message: "is not a valid header" });
    }
  }
  const hasBody = input.body !== undefined && call.method !== "GET" && call.method !== "HEAD";
  if (hasBody && !headers.get("Content-Type")?.includes("+json")) headers.set("Content-Type", "application/json");

  const request = `${call.method} ${url.origin}${url.pathname}`;
  const timeout = ctx.timeout ?? 30_000;
  const deadline = platform.AbortSignal.timeout(timeout);
  const signal = ctx.signal ? platform.AbortSignal.any([deadline, ctx.signal]) : deadline;
  let response: any;
  let text: string;
  try {
    const body = hasBody ? JSON.stringify(input.body) : undefined;
    response = await (ctx.fetch ?? platform.fetch)(url.href, { method: call.method, headers, body, signal });
    text = await response.text();
  } catch (cause) {
    if (deadline.aborted) throw new SkillError("timeout", `${request} timed out after ${timeout} ms`);
    throw new SkillError("request_failed", `${request} failed: ${cause}`, { cause });
  }
  const isJson = /[/+]json\b/i.test(response.headers.get("Content-Type") ?? "");
  const body = text === "" ? undefined : isJson ? parseOrKeep(text) : text;
  if (response.ok) return body;
  const { status } = response;
  throw new SkillError("http_error", `${request} gave ${status}: ${text.slice(0, 2000)}`, { status, body });
}

function parseOrKeep(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** One pass over the pattern, so that no value is taken for a placeholder or leaves its segment. */
function fillPath(id: string, pattern: string, params: unknown): string {
  const fill = (_: string, slash: string, name: string, isCatchAll: string): string => {
    const value = own(params, name) ?? "";
    if (isCatchAll && String(value) === "") return "";
    const segments = isCatchAll ? [value].flat().join("/").split("/") : [String(value)];
    // A URL parser reads these as steps up the path, however they are encoded.
    if (segments.some((segment) => /^\.{0,2}$/.test(segment))) {
      throw invalidInput(id, { field: pointer("/params", name), message: 'must not be empty, "." or ".."' });
    }
    return slash + segments.map(encodeURIComponent).join("/");
  };
  return pattern.replace(/(\/?)\{([^{}*]+)(\*?)\}/g, fill) || "/";
}
