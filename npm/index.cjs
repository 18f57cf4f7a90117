// The library. Each name is written out, so that an ES module can import it.
const { dirname } = require("node:path");
const { find, requirements } = require("./platform.cjs");

const file = find("skillmap.node");

/** @returns {any} */
function load() {
  try {
    return require(file);
  } catch (cause) {
    throw new Error(`cannot load ${file}. ${requirements()}`, { cause });
  }
}

const native = load();
exports.loadSkills = native.loadSkills;
exports.findSkillByName = native.findSkillByName;
exports.formatSkillCatalog = native.formatSkillCatalog;
exports.formatSkillInvocation = native.formatSkillInvocation;
exports.searchSkills = native.searchSkills;
/** @type {(root?: string) => Promise<unknown>} */
exports.loadProject = (root) => native.loadProject(root, dirname(file));
