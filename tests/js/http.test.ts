// What an OpenAPI skill puts on the wire, and where its credentials never go.
import { afterAll, expect, test } from "bun:test";
import { dirname } from "node:path";
import { project, SKILLMAP } from "./project.ts";

const TOKEN = "sample-token-123";
const serve = (fetch) => Bun.serve({ hostname: "127.0.0.1", port: 0, fetch });
const echo = async (request) =>
  Response.json({ url: request.url.replace(/^http:..[^/]+/, ""), headers: Object.fromEntries(request.headers), body: await request.text() });
const other = serve(echo);
const api = serve((request) => {
  const path = new URL(request.url).pathname;
  if (path === "/away") return Response.redirect(`${other.url}landed`);
  if (path === "/moved") return Response.redirect(`${api.url}landed`);
  if (path === "/denied") return Response.json({ error: `bad key ${request.headers.get("x-key")}, session ${request.headers.get("cookie")?.split("=").at(-1)}` }, { status: 401 });
  if (path === "/logo") return new Response(new Uint8Array([137, 255]), { headers: { "content-type": "image/png" } });
  if (path === "/same") return new Response(request.body, { headers: { "content-type": "application/json" } });
  return echo(request);
});
afterAll(() => [api, other].forEach((server) => server.stop(true)));

const get = (operationId, rest = {}) => ({ get: { operationId, ...rest } });
const post = (operationId, mediaType) => ({ post: { operationId, requestBody: { content: { [mediaType]: { schema: { type: "object" } } } } } });
const parameter = (name, place, style, explode) => ({ name, in: place, style, explode, schema: {} });
const repo = project({
  ".env": `TOKEN=${TOKEN}\n`,
  "skills.toml": `[scanners.openapi]\nlibrary = "${dirname(SKILLMAP)}/skillmap_openapi"\nmethods = ["GET", "POST"]
    [[run.http]]\nskills = "unset"\nheaders = { X-Key = "\${NOT_SET}" }
    [[run.http]]\nbase_url = "${api.url}"\nheaders = { X-Key = "\${TOKEN}" }\n`,
  "openapi.json": JSON.stringify({
    openapi: "3.1.0",
    security: [{ key: [] }],
    components: { securitySchemes: { key: { type: "apiKey", in: "header", name: "X-Key" } } },
    paths: {
      ...Object.fromEntries(["away", "moved", "denied", "logo", "unset"].map((name) => [`/${name}`, get(name)])),
      "/files": { servers: [{ url: `${other.url}v2` }], ...get("files") },
      "/same": post("same", "application/json"),
      "/form": post("form", "application/x-www-form-urlencoded"),
      "/styles/{m}/{l}": get("styles", {
        parameters: [
          parameter("m", "path", "matrix", true), parameter("l", "path", "label"), parameter("f", "query", "form", false),
          parameter("p", "query", "pipeDelimited"), parameter("d", "query", "deepObject"), parameter("o", "query"),
          parameter("h", "header", "simple", true), parameter("c", "cookie"),
        ],
      }),
    },
  }),
});
const run = (id, input = "{}", ...more) => repo.run("run", id, "--allow-plugins", "--input", input, ...more);
const sent = async (...args) => JSON.parse((await run(...args)).stdout);

test("a credential goes to its own origin and nowhere else", async () => {
  expect((await sent("moved")).headers["x-key"]).toBe(TOKEN);
  expect((await sent("moved", "{}", "--header", "x-key: other")).headers["x-key"]).toBe("other");
  for (const [id, url] of [["away", "/landed"], ["files", "/v2/files"]]) {
    const request = await sent(id);
    expect([request.url, request.headers["x-key"]]).toEqual([url, undefined]);
  }
  const { stderr } = await run("denied");
  expect(stderr).toMatch(/bad key \[redacted\][^]*wants the header X-Key.*\[\[run\.http\]\]/);
  expect(stderr).not.toContain(TOKEN);
  expect((await run("unset")).stderr).toContain("NOT_SET");
});

test("values are written in their declared styles and media types", async () => {
  const input = { params: { m: [1, 2], l: [3, 4] }, query: { f: ["a,b", "c"], p: [1, 2], d: { x: { y: 1 } }, o: { k: "v" } }, headers: { h: { a: 1 } }, cookies: { c: "1;2" } };
  expect(await sent("styles", JSON.stringify(input))).toMatchObject({
    url: "/styles/;m=1;m=2/.3,4?f=a%2Cb,c&p=1%7C2&d%5Bx%5D%5By%5D=1&k=v",
    headers: { h: "a=1", cookie: "c=1%3B2" },
  });
  expect((await sent("form", '{"body": {"a": ["x y", "&"]}}')).body).toBe("a=x%20y&a=%26");
});

test("long integers and bytes come back exactly", async () => {
  expect((await run("same", '{"body": {"id": 123456789012345678901234567890}}')).stdout).toContain(": 123456789012345678901234567890\n");
  expect(await sent("logo")).toEqual({ base64: "if8=", mediaType: "image/png" });
});

test("a key in the base URL is sent exactly, and no input replaces it", async () => {
  repo.write(".env.local", "QUERY_KEY=a+b&c=\n");
  const input = JSON.stringify({ params: { m: 1, l: 2 }, query: { f: "other", d: { ids: [7, 8] } } });
  const { url } = await sent("styles", input, "--base-url", `${api.url}?f=\${QUERY_KEY}`);
  expect([...new URLSearchParams(url.split("?")[1])]).toEqual([["f", "a+b&c="], ["d[ids][0]", "7"], ["d[ids][1]", "8"]]);
});

test("a cookie and a password are sent whole, and masked in an error", async () => {
  const base = String(api.url).replace("//", "//me:100%p€ss@");
  expect((await sent("moved", "{}", "--base-url", base)).headers.authorization).toBe(`Basic ${Buffer.from("me:100%p€ss").toString("base64")}`);
  expect((await run("denied", "{}", "--header", "Cookie: a=1; session=crumbs")).stderr).toMatch(/session \[redacted\]/);
});
