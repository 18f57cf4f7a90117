export default {
  resource: "book",
  key: "isbn",
  env: ["dev"] as const,
  data: [{ isbn: "9780000000002", title: "An Example", stock: 3 }],
};
