// Serves the app's one route on loopback, to callers that have the token.
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { GET } from "./app/books/[isbn]/route.ts";

const token = process.env["BOOKSHOP_TOKEN"];
if (!token) throw new Error("set BOOKSHOP_TOKEN");

const server = createServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${token}`) {
    response.writeHead(401, { "WWW-Authenticate": "Bearer" }).end();
    return;
  }
  response.writeHead(200, { "Content-Type": "application/json" }).end(await GET().text());
});

server.listen(Number(process.env["PORT"] ?? 3333), "127.0.0.1", () => {
  console.log(`Listening at http://127.0.0.1:${(server.address() as AddressInfo).port}`);
});
