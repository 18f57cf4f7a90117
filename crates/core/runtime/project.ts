// `generate` joins the other files here into one `runtime.ts`, dropping their one-line imports,
// and ends it with each project's own value for this.

export declare const modules: Record<string, () => Promise<unknown>>;
