// Notes the files that a worker has loaded, so that an edit to any of them replaces it.
import nodeModule from "node:module";
import { fileURLToPath } from "node:url";

const hooked = new Set<string>();
const reported = new Set<string>();
// Bun keeps ES modules here too, and Node keeps only CommonJS.
const requireCache = nodeModule.createRequire(import.meta.url).cache;

if (!process.versions["bun"]) {
  nodeModule.registerHooks?.({
    resolve(specifier, context, next) {
      let firstError: unknown;
      for (const spelling of spellingsOf(specifier)) {
        try {
          const found = next(spelling, context);
          if (found.url.startsWith("file:")) hooked.add(fileURLToPath(found.url));
          // Node imports JSON only `with { type: "json" }`, where tsc and Bun need no attribute.
          return found.url.endsWith(".json") ? { ...found, importAttributes: { type: "json" } } : found;
        } catch (error) {
          firstError ??= error;
        }
      }
      throw firstError;
    },
  });
}

/** Node takes a relative import only with the file's real extension, where tsc and Bun take more. */
function spellingsOf(specifier: string): string[] {
  if (!specifier.startsWith(".")) return [specifier];
  const endings = [".ts", ".js", "/index.ts", "/index.js"];
  return [specifier, specifier.replace(/\.([cm]?)js$/, ".$1ts"), ...endings.map((ending) => specifier + ending)];
}

export function hasLoaded(url: string): boolean {
  return reported.has(fileURLToPath(url));
}

/** The files that were loaded since the last time. */
export function newlyLoaded(): string[] {
  const files = [...hooked, ...Object.keys(requireCache)].filter((file) => !reported.has(file));
  hooked.clear();
  for (const file of files) reported.add(file);
  return files;
}
