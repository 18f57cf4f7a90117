import { parseExactly } from "./json.ts";
import { type HttpCall, isJsonType, type PreparedRequest, prepareRequest, sharedHeaders } from "./request.ts";
import { type CallerContext, type Definition, type GeneratedSkill, platform, SkillError } from "./types.ts";
import { assertInput, percentDecoded } from "./validate.ts";

interface HttpDefinition extends Definition {
  readonly call: HttpCall;
}

const MOST_REDIRECTS = 20;
/** These are no credentials, so they may go to another origin and stand in a message. */
const PUBLIC_HEADERS = ["accept", "accept-language", "content-type", "user-agent"];

/** A skill that sends one request and gives the body of a 2xx response. */
export function httpSkill<const D extends HttpDefinition>(definition: D): GeneratedSkill<D, unknown> {
  const { call: _call, ...described } = definition;
  return { ...described, run: (input, ctx = {}) => sendRequest(definition, input ?? {}, ctx) };
}

async function sendRequest({ id, input: schema, call }: HttpDefinition, input: any, ctx: CallerContext): Promise<any> {
  // A header that the caller always sends, such as a token, need not pass through the agent.
  const headers = sharedHeaders(ctx);
  const needed: string[] = Object(schema).properties?.headers?.required ?? [];
  const shared = Object.fromEntries(needed.filter((name) => headers.has(name)).map((name) => [name, headers.get(name)]));
  assertInput(id, schema, Object.keys(shared).length ? { ...input, headers: { ...shared, ...input.headers } } : input);
  const request = prepareRequest(id, call, input, ctx);

  const redact = redactor(request, ctx);
  const label = redact(`${call.method} ${request.url.origin}${request.url.pathname}`);
  const timeout = ctx.timeout ?? 30_000;
  const deadline = platform.AbortSignal.timeout(timeout);
  const signal = ctx.signal ? platform.AbortSignal.any([deadline, ctx.signal]) : deadline;
  let response: any;
  let bytes: Uint8Array;
  try {
    response = await followRedirects(request, (url, init) => (ctx.fetch ?? platform.fetch)(url, { ...init, signal }));
    bytes = new Uint8Array(await response.arrayBuffer());
  } catch (thrown) {
    if (deadline.aborted) throw new SkillError("timeout", `${label} timed out after ${timeout} ms`);
    // The thrown error may hold the URL or the headers, so only its text is passed on.
    const cause = new Error(redact(String(Object(thrown).cause?.message || thrown)));
    throw new SkillError("request_failed", `${label} failed: ${cause.message}`, { cause });
  }
  const mediaType: string = response.headers.get("Content-Type") ?? "";
  const text = textOf(bytes, mediaType);
  if (response.ok) return text === undefined ? Object.defineProperty(bytes, "mediaType", { value: mediaType }) : bodyOf(text, mediaType);

  const { status } = response;
  const shown = redact(text ?? (mediaType.startsWith("text/") ? new platform.TextDecoder().decode(bytes) : ""));
  const advice = status === 401 ? `\n${credentialAdvice(call, request, response)}` : "";
  throw new SkillError("http_error", `${label} gave ${status}: ${shown.slice(0, 2000)}${advice}`, { status, body: bodyOf(shown, mediaType) });
}

/** `fetch` would carry a header such as `X-Api-Key` on to another origin. */
async function followRedirects(first: PreparedRequest, send: (url: string, init: object) => Promise<any>): Promise<any> {
  let { url, method, headers, body } = first;
  // A browser does not show a redirect to the page.
  const redirect = platform.document && !platform.process?.versions ? "follow" : "manual";
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const response = await send(url.href, { method, headers, body, redirect });
    const location: string | null = response.headers.get("Location");
    if (location === null || ![301, 302, 303, 307, 308].includes(response.status)) return response;
    await response.body?.cancel();
    const next = new platform.URL(location, url);
    if (!/^https?:$/.test(next.protocol)) throw new Error(`it redirects to a ${next.protocol} URL`);
    const kept = Array.from<[string, string]>(headers).filter(([name]) => next.origin === url.origin || PUBLIC_HEADERS.includes(name));
    [url, headers] = [next, new platform.Headers(kept)];
    if ((response.status === 303 && method !== "HEAD") || (response.status < 303 && method === "POST")) {
      [method, body] = ["GET", undefined];
      headers.delete("Content-Type");
    }
  }
  throw new Error(`it redirects more than ${MOST_REDIRECTS} times`);
}

/** A server may quote the credential that it refuses. */
function redactor(request: PreparedRequest, ctx: CallerContext): (text: string) => string {
  const names = [...Object.keys(ctx.headers ?? {}), "authorization"].filter((name) => !PUBLIC_HEADERS.includes(name.toLowerCase()));
  const values: string[] = names.map((name) => request.headers.get(name) ?? "");
  const base = ctx.baseUrl ? new platform.URL(ctx.baseUrl) : undefined;
  const inBase: string[] = base ? [...base.searchParams.values(), base.password, percentDecoded(base.password)] : [];
  const cookies: string[] = (sharedHeaders(ctx).get("Cookie") ?? "").split(";").map((pair: string) => pair.slice(pair.indexOf("=") + 1).trim());
  const withoutScheme = values.map((value) => value.replace(/^[a-z]+ +/i, ""));
  // Hiding every "1" or "v2" would make a message unreadable.
  const secrets = [...(ctx.redact ?? []), ...withoutScheme, ...inBase, ...cookies].filter((secret) => secret.length >= 4);
  const spellings = secrets.flatMap((secret) => {
    const inJson = JSON.stringify(secret).slice(1, -1);
    return [secret, encodeURIComponent(secret), inJson, inJson.replace(/\//g, "\\/")];
  });
  spellings.sort((a, b) => b.length - a.length);
  return (text) => spellings.reduce((rest, secret) => rest.split(secret).join("[redacted]"), text);
}

function credentialAdvice(call: HttpCall, request: PreparedRequest, response: any): string {
  const challenge = /^[a-z]+/i.exec(response.headers.get("WWW-Authenticate") ?? "")?.[0];
  const wanted = call.credentials ?? [{ in: "header", name: "Authorization", scheme: challenge ?? "Bearer" }];
  const advice = wanted.map(({ in: place, name, scheme }) => {
    if (place === "query") return `the query parameter ${name}: end \`base_url\` with "?${name}=\${API_TOKEN}"`;
    const [header, prefix] = place === "cookie" ? ["Cookie", `${name}=`] : [name, scheme ? `${scheme} ` : ""];
    if (request.headers.has(header)) return `the header ${header}, and refused the one that was sent: correct its value, which is set`;
    return `the header ${header}: set \`headers = { ${header} = "${prefix}\${API_TOKEN}" }\``;
  });
  const elsewhere = request.isElsewhere ? ` This operation has its own server, so \`base_url\` must be ${request.url.origin}.` : "";
  const verb = call.credentials || challenge ? "wants" : "probably wants";
  return `The API ${verb} ${advice.join(", and ")} under [[run.http]] in skills.toml. --header and ctx.headers also set one.${elsewhere}`;
}

/** `undefined` for a binary body. */
function textOf(bytes: Uint8Array, mediaType: string): string | undefined {
  const isText = /^$|^text\/|[/+-](?:(?:nd)?json|xml|yaml|javascript|urlencoded)\b|charset=/i.test(mediaType);
  if (!isText && bytes.length > 0) return undefined;
  try {
    return new platform.TextDecoder(/charset="?([\w-]+)/i.exec(mediaType)?.[1], { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function bodyOf(text: string, mediaType: string): unknown {
  if (text === "") return undefined;
  try {
    return isJsonType(mediaType) ? parseExactly(text) : text;
  } catch {
    return text;
  }
}
