import { Book } from "@bookshop/schemas";
import { Mandu } from "@mandujs/core";
import { z } from "zod";

export default Mandu.contract({
  description: "Look up a book and its stock.",
  request: { GET: { params: Book.pick({ isbn: true }) } },
  response: { 200: Book, 404: z.object({ error: z.string() }) },
});
