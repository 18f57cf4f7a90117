import { DatabaseSync } from "node:sqlite";

/** The services of `ctx`. Each worker makes them once. */
export default function createServices(): { db: DatabaseSync } {
  const db = new DatabaseSync(":memory:");
  db.exec(`
    CREATE TABLE books (isbn TEXT PRIMARY KEY, title TEXT, stock INTEGER);
    INSERT INTO books VALUES ('9780000000002', 'An Example', 3), ('9780000000019', 'A Sequel', 40);
  `);
  return { db };
}
