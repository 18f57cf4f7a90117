export type SkillSource = "user" | "project" | "path";

export interface Skill {
  /** The path under the loaded folder, such as `coding/file_ops`. From `loadProject`, the id. */
  name: string;
  /** The frontmatter's `name`, or else the folder's. */
  displayName: string;
  description: string;
  /** The instructions, without the frontmatter. */
  content: string;
  filePath: string;
  baseDir: string;
  /** The last segment of `name`, such as `file_ops`. */
  slashName: string;
  disableModelInvocation: boolean;
  allowedTools?: string[];
  aliases?: string[];
  triggers?: string[];
  exampleQueries?: string[];
  whenNotToUse?: string[];
  nextSkills?: string[];
  preferredSequence?: string[];
  entryCriteria?: string[];
  decisionRules?: string[];
  failureRecovery?: string[];
  exitCriteria?: string[];
  antiPatterns?: string[];
  argumentHint?: string;
  model?: string;
  source: SkillSource;
}

/** A skill that you have built yourself needs only a name. */
export type SkillLike = { readonly name: string } & { readonly [Key in keyof Skill]?: Readonly<Skill[Key]> | undefined };

export type SkillDiagnosticCode = "file_info_failed" | "list_failed" | "read_failed" | "parse_failed" | "invalid_metadata" | "collision";

/** Why a skill was left out or shadowed. */
export interface SkillDiagnostic {
  type: "warning" | "collision";
  code: SkillDiagnosticCode;
  message: string;
  path: string;
  winnerPath?: string;
  loserPath?: string;
}

export interface SkillDir {
  dir: string;
  /** The default is `path`. */
  source?: SkillSource | undefined;
}

export interface LoadedSkills {
  skills: Skill[];
  diagnostics: SkillDiagnostic[];
}

export interface SearchHit<S = Skill> {
  /** The very object that was passed in. */
  skill: S;
  /** Higher is better. Scores compare only within one query. */
  score: number;
  /** Which words matched in which fields. */
  reason: string;
  /** The line that has most of the query. */
  line?: string;
  /** Whether the skill has so little of the query that it may well not suit the task. */
  weak: boolean;
}

/** Loads each SKILL.md under the folders. The first folder wins a collision, and a missing one is skipped. */
export function loadSkills(dirs: string | SkillDir | readonly (string | SkillDir)[]): Promise<LoadedSkills>;

/** Loads every kind of skill in a monorepo, by its `skills.toml`. The default is the project around the working folder. */
export function loadProject(root?: string): Promise<LoadedSkills>;

/** Finds a skill by its name, display name, slash name or alias, ignoring case and a leading `/`. */
export function findSkillByName<S extends SkillLike>(skills: readonly S[], query: string): S | undefined;

/** Names and descriptions for a system prompt, in at most `maxChars` characters. The default is 8,000. */
export function formatSkillCatalog(skills: readonly SkillLike[], options?: { maxChars?: number | undefined }): string;

/** One skill's instructions, metadata and resources. `additionalInstructions` fill `$ARGUMENTS`, or else follow the rest. */
export function formatSkillInvocation(skill: SkillLike, additionalInstructions?: string): string;

/** The skills that suit a task best, the best first. The default `limit` is 10. */
export function searchSkills<S extends SkillLike>(skills: readonly S[], query: string, options?: { limit?: number | undefined }): SearchHit<S>[];
