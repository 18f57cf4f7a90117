// The script of the report's page. Users' text reaches the document only as text nodes.

/**
 * @typedef {{ name: string, type: string, isRequired: boolean, description: string }} Input
 * @typedef {{ severity: string, rule: string, location: string, message: string, help: string }} Finding
 * @typedef {object} Entry
 * @property {string} id
 * @property {string} scope
 * @property {string} kind
 * @property {string} description
 * @property {string} path
 * @property {number} catalog
 * @property {number} body
 * @property {number[]} clients
 * @property {Input[]} inputs
 * @property {Finding[]} findings
 * @typedef {{ isComplete: boolean, clients: string[], skills: Entry[], findings: Finding[] }} SkillReport
 */

// Laying out thousands of rows would make each keystroke slow, so they come a page at a time.
const PAGE_SIZE = 50;
const BARS = 6;
const NUMBERS = new Intl.NumberFormat("en");

/** @type {SkillReport} */
const report = JSON.parse(byId("data").textContent ?? "");
const searchable = report.skills.map((skill) => ({ skill, text: searchText(skill) }));
/** @type {Entry[]} */
let matches = [];

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
function valueOfControl(id) {
  return /** @type {HTMLInputElement | HTMLSelectElement} */ (byId(id)).value;
}

/**
 * @param {string} tag
 * @param {string} className
 * @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/**
 * @param {number} number
 * @param {string} noun
 */
function count(number, noun) {
  return `${NUMBERS.format(number)} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {Entry} skill */
function scopeOf(skill) {
  return skill.scope || "(root)";
}

/** @param {Entry} skill */
function searchText(skill) {
  const inputs = skill.inputs.map((input) => `${input.name} ${input.description}`);
  const findings = skill.findings.map((one) => `${one.severity} ${one.rule} ${one.message}`);
  return [skill.id, skill.description, skill.path, ...inputs, ...findings].join(" ").toLowerCase();
}

function findMatches() {
  const words = valueOfControl("search").toLowerCase().split(/\s+/);
  const scope = valueOfControl("scope");
  const kind = valueOfControl("kind");
  const client = report.clients.indexOf(valueOfControl("client"));
  const found = [];
  for (const { skill, text } of searchable) {
    if (scope && scopeOf(skill) !== scope) continue;
    if (kind && skill.kind !== kind) continue;
    if (client >= 0 && !skill.clients.includes(client)) continue;
    if (words.every((word) => text.includes(word))) found.push(skill);
  }
  const order = valueOfControl("order");
  if (order === "catalog" || order === "body") found.sort((a, b) => b[order] - a[order]);
  if (order === "findings") found.sort((a, b) => b.findings.length - a.findings.length);
  return found;
}

/**
 * @param {string} label
 * @param {number} tokens
 * @param {number} most
 */
function barRow(label, tokens, most) {
  const bar = element("div", "bar");
  bar.style.width = `${(100 * tokens) / Math.max(most, 1)}%`;
  const amount = element("span", "", NUMBERS.format(tokens));
  const row = element("div", "share", element("span", "", label), bar, amount);
  row.title = label;
  return row;
}

/**
 * Shows where the matches' tokens go: by scope, or by skill when they share one scope.
 * @param {"catalog" | "body"} part
 * @param {string} title
 */
function drawChart(part, title) {
  const isByScope = new Set(matches.map(scopeOf)).size > 1;
  /** @type {Map<string, number>} */
  const sums = new Map();
  let total = 0;
  for (const skill of matches) {
    const localId = skill.scope ? skill.id.slice(skill.scope.length + 1) : skill.id;
    const label = isByScope ? scopeOf(skill) : localId;
    sums.set(label, (sums.get(label) ?? 0) + skill[part]);
    total += skill[part];
  }
  const shares = [...sums].sort((a, b) => b[1] - a[1]);
  const most = shares[0]?.[1] ?? 0;
  const rows = shares.slice(0, BARS).map(([label, tokens]) => barRow(label, tokens, most));
  const noun = isByScope ? "scope" : "skill";
  if (shares.length > BARS) {
    // The rest gets no bar, since its sum would dwarf the bars that are being compared.
    const rest = shares.slice(BARS).reduce((sum, [, tokens]) => sum + tokens, 0);
    const row = barRow(count(shares.length - BARS, `other ${noun}`), rest, Infinity);
    row.classList.add("rest");
    rows.push(row);
  }
  const heading = element("h2", "", `${title}, by ${noun}`);
  byId(part).replaceChildren(heading, element("p", "total", count(total, "token")), ...rows);
}

/** @param {Finding} finding */
function findingItem({ severity, rule, location, message, help }) {
  const label = element("strong", severity, `${severity}: ${rule} `);
  const item = element("div", "item", label, element("code", "dim", location));
  item.append(element("p", "", message), element("p", "dim", help));
  return item;
}

/** @param {Input} input */
function inputItem({ name, type, isRequired, description }) {
  const facts = element("span", "dim", ` ${type}${isRequired ? ", required" : ""}`);
  return element("div", "item", element("code", "", name), facts, element("p", "", description));
}

/** @param {Entry} skill */
function skillDetail(skill) {
  const clients = skill.clients.map((client) => report.clients[client]).join(", ");
  const unlisted = "No client that starts at the root. Run skillmap clients for the reason.";
  const detail = element("div", "detail");
  detail.append(element("h3", "", "File"), element("code", "", skill.path));
  detail.append(element("h3", "", "Listed by"), element("p", "", clients || unlisted));
  if (skill.inputs.length > 0) {
    detail.append(element("h3", "", "Inputs"), ...skill.inputs.map(inputItem));
  }
  if (skill.findings.length > 0) {
    detail.append(element("h3", "", "Findings"), ...skill.findings.map(findingItem));
  }
  return detail;
}

/** @param {Entry} skill */
function skillRow(skill) {
  const about = element("span", "", element("strong", "id", skill.id));
  about.append(element("span", "tag dim", skill.kind));
  for (const severity of ["error", "warning", "note"]) {
    const found = skill.findings.filter((finding) => finding.severity === severity).length;
    if (found > 0) about.append(element("span", `tag ${severity}`, count(found, severity)));
  }
  about.append(element("span", "description", skill.description));
  const catalog = element("span", "catalog", `${NUMBERS.format(skill.catalog)} catalog`);
  const body = element("span", "body", `${NUMBERS.format(skill.body)} body`);
  const summary = element("summary", "", about, element("span", "cost", catalog, body));
  return element("details", "skill", summary, skillDetail(skill));
}

/** Adds the next page of matches, and returns its rows. */
function addPage() {
  const shown = byId("skills").childElementCount;
  const rows = matches.slice(shown, shown + PAGE_SIZE).map(skillRow);
  byId("skills").append(...rows);
  const left = matches.length - shown - rows.length;
  byId("more").hidden = left === 0;
  byId("more").textContent = `Show more (${NUMBERS.format(left)} left)`;
  return rows;
}

function update() {
  matches = findMatches();
  const total = count(report.skills.length, "skill");
  byId("status").textContent = `${NUMBERS.format(matches.length)} of ${total}`;
  drawChart("catalog", "Catalog: in every prompt");
  drawChart("body", "Body: loaded on demand");
  byId("skills").replaceChildren();
  addPage();
}

/**
 * @param {string} id
 * @param {string[]} values
 */
function addOptions(id, values) {
  for (const value of [...new Set(values)].sort()) byId(id).append(new Option(value, value));
}

function addOtherFindings() {
  const others = byId("others");
  others.hidden = report.findings.length === 0;
  const title = `${count(report.findings.length, "finding")} on the project and other files`;
  others.append(element("summary", "", title));
  const fill = () => {
    for (const finding of report.findings) others.append(findingItem(finding));
  };
  others.addEventListener("toggle", fill, { once: true });
}

addOptions("scope", report.skills.map(scopeOf));
addOptions("kind", report.skills.map((skill) => skill.kind));
addOptions("client", report.clients);
addOtherFindings();
byId("incomplete").hidden = report.isComplete;
byId("filters").addEventListener("input", update);
// The focus moves to the first new row, so that a keyboard user goes on where the list ended.
byId("more").addEventListener("click", () => addPage()[0]?.querySelector("summary")?.focus());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target === byId("search")) return;
  event.preventDefault();
  byId("search").focus();
});
update();
