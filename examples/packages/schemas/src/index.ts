import { z } from "zod";

export const Book = z.object({
  isbn: z.string().regex(/^\d{13}$/),
  title: z.string().min(1),
  stock: z.number().int().nonnegative(),
});
