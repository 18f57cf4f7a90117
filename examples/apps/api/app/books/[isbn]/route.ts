export function GET(): Response {
  return Response.json({ isbn: "9780000000002", title: "An Example", stock: 3 });
}
