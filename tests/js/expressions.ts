// A seeded family of zod expressions. Each comes with a maker of values that lie near it.

const TEXTS = ["", "a", "ab", "abc", " ab ", "  ", "ABC", "abcdef", "a-1", "a.b", "12", "é", "a\nb", "yes"];
const NUMBERS = [-10, -1, -0.5, 0, 0.5, 1, 2, 3, 4.5, 5, 6, 10, 100, 2 ** 40];
const ANYTHING = [null, true, false, 0, 1, 1.5, "a", "5", "", [], [1], ["a", 1], {}, { a: 1 }, { z: "a" }];

const FORMATS = {
  email: ["a@b.co", "a.b+c@d-e.org", "a@b", "a..b@c.de", "a!@b.co", "a@b.c"],
  uuid: ["123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-92d3-0456-426614174000", "00000000-0000-0000-0000-000000000000", "123e4567"],
  url: ["https://a.co/b?c=d", "mailto:a@b.co", "a.co", "/b"],
  datetime: ["2024-02-29T10:00:00Z", "2024-02-29T10:00:00.123Z", "2023-02-29T10:00:00Z", "2024-01-01T10:00:00+02:00", "2024-01-01T10:00:00"],
  date: ["2024-02-29", "2023-02-29", "2024-1-1"],
  time: ["10:00:00", "10:00:00.5", "10:00", "24:00:00", "10:00:00Z"],
  duration: ["P1Y2M", "PT1.5S", "P1W", "P1W2D", "-P1D", "P", "PT"],
  base64: ["YQ==", "YWI=", "YWJj", "YQ", "Y"],
  base64url: ["YQ==", "YQ", "Y", "a-_b"],
  cuid: ["cjld2cjxh0000qzrmn831i7rn", "c1", "c-12345678", "cABCDEFGHI", "cabcdef"],
  cuid2: ["tz4a98xxat96iws9zmbrgj3a", "A"],
  ulid: ["01ARZ3NDEKTSV4RRFFQ69G5FAV", "01ARZ3NDEKTSV4RRFFQ69G5FAU", "81ARZ3NDEKTSV4RRFFQ69G5FAV"],
  nanoid: ["V1StGXR8_Z5jdHi6B-myT", "short"],
  emoji: ["😀", "😀a", "1"],
};
const FORMATS_4 = {
  guid: FORMATS.uuid,
  uuidv4: FORMATS.uuid,
  ipv4: ["1.2.3.4", "256.1.1.1", "01.1.1.1"],
  ipv6: ["::1", "2001:db8::1", "1::2::3"],
  cidrv4: ["1.2.3.0/24", "1.2.3.0/33"],
  e164: ["+14155550100", "+0123456789", "14155550100"],
  hostname: ["a.co", "-a.co", "a_b"],
  hex: ["ff00", "fg"],
  stringbool: ["TRUE", "off", "maybe"],
};
const TEXT_CHECKS = [
  "min(2)", "min(1, '필수')", "max(3, { message: 'long' })", "length(2)", "nonempty()", "trim()", "toLowerCase()",
  "startsWith('a.')", "endsWith('b')", "includes('b')", "regex(/^[a-c]+$/)", "regex(/^[A-B]+C?$/i)", "regex(/^\\w\\-\\d$/)",
  "regex(/^a.b$/s)", "regex(/^b$/m)", "regex(/^[\\w-.]+$/)",
];
const NUMBER_CHECKS = [
  "int()", "min(1)", "max(5)", "gt(0.5)", "gte(-1)", "lt(2 * 3)", "lte(10)", "positive()", "negative()", "nonnegative()",
  "nonpositive()", "multipleOf(2)", "multipleOf(0.5)", "multipleOf(0.1)", "finite()", "safe()",
];

export function family(seed, version) {
  let state = seed;
  const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const pick = (items) => items[Math.floor(random() * items.length)];
  const some = (make, most) => Array.from({ length: Math.floor(random() * (most + 1)) }, make);
  const only = (major, makers) => (version === major ? makers : []);
  const made = (code, near) => ({ code, sample: () => (random() < 0.1 ? pick(ANYTHING) : near()) });
  const of = (code, values) => made(code, () => pick(values));
  const chain = (checks) => some(() => `.${pick(checks)}`, 3).join("");
  const either = (code, parts) => made(code, () => pick(parts).sample());

  const leaves = [
    () => of(`z.string()${chain(TEXT_CHECKS)}.refine((text) => text !== 'ab')`, TEXTS),
    () => of(`z.string()${chain(TEXT_CHECKS)}`, TEXTS),
    () => of(`z.number()${chain(NUMBER_CHECKS)}`, NUMBERS),
    () => of(`z.number()${chain(NUMBER_CHECKS)}`, NUMBERS),
    () => (([name, values]) => of(`z.string().${name}()`, values))(pick(Object.entries(FORMATS))),
    () => of(`z.string().datetime(${pick(["{ offset: true }", "{ local: true }", "{ precision: 3 }"])})`, FORMATS.datetime),
    () => of(pick(["z.boolean()", "z.null()", "z.any()", "z.unknown()", "z.never()", "z.undefined()"]), [true, null]),
    () => of(pick(["z.literal('a')", "z.literal(-1)", "z.literal(true)", "z.nativeEnum({ A: 'a', B: 1 })"]), ["a", -1, 1, true]),
    () => of(`z.enum(['a', 'ab', 'abc'])${pick(["", ".exclude(['a'])", ".extract(['ab'])"])}`, TEXTS),
    () => of(pick(["z.coerce.number().int().min(1)", "z.coerce.string().min(2)", "z.coerce.boolean()", "z.coerce.date()"]), [...TEXTS, 3, " 4 "]),
    () => of(pick(["z.string().pipe(z.string().max(2))", "z.string().transform((text) => text.length)", "z.preprocess(String, z.string())"]), TEXTS),
    () => of(pick(["z.string().default('a')", "z.number().min(2).catch(3)", "z.string().optional().default('a')"]), ["a", 1]),
    () => made("Tree", tree),
    ...only(3, [() => of("z.string().ip({ version: 'v4' })", FORMATS_4.ipv4)]),
    ...only(4, [
      () => (([name, values]) => of(`z.${name}()`, values))(pick(Object.entries(FORMATS_4))),
      () => of(pick(["z.int()", "z.int32()", "z.uint32()", "z.literal([1, 2])", "z.number().check(z.gte(2))"]), NUMBERS),
      () => of(pick(["z.templateLiteral(['a-', z.number()])", "z.string().check(z.minLength(2), z.lowercase())"]), TEXTS),
    ]),
  ];

  function tree() {
    return { name: pick(["a", "a", "a", 1]), kids: random() < 0.4 ? [tree()] : [] };
  }

  function keyed(code, fields) {
    const kept = () => fields.filter(() => random() < 0.85).map(([key, part]) => [key, part.sample()]);
    return made(code, () => Object.fromEntries([...kept(), ...some(() => ["z", pick([1, "a"])], 1)]));
  }

  function object(depth) {
    const fields = ["a", "b", "c"].map((key) => [key, expression(depth - 1)]);
    const shape = (some) => `{ ${some.map(([key, part]) => `${key}: ${part.code}`).join(", ")} }`;
    const [base, more] = [shape(fields.slice(0, 2)), shape(fields.slice(2))];
    const start = pick([
      `z.object(${base})`, `z.strictObject(${base})`, `z.object(${base}).extend(${more})`,
      `z.object(${base}).merge(z.object(${more}).strict())`, `z.object({ ...z.object(${base}).shape, ...${more} })`,
    ]);
    const steps = ["partial()", "partial({ a: true })", "required()", "required({ a: true })", "strict()", "passthrough()", "strip()", "catchall(z.number())"];
    const last = pick(["", "", ".pick({ a: true })", ".omit({ b: true })", ...only(3, [".deepPartial()"])]);
    return keyed(start + chain(steps) + last, fields);
  }

  function expression(depth) {
    if (depth <= 0 || random() < 0.25) return pick(leaves)();
    const [a, b] = [expression(depth - 1), expression(depth - 1)];
    return pick([
      () => object(depth),
      () => object(depth),
      () => either(`${a.code}.${pick(["optional()", "nullable()", "nullish()", "describe('D')", "readonly()", "brand()"])}`, [a]),
      () => made(`${pick([`z.array(${a.code})`, `${a.code}.array()`])}${pick(["", ".min(1)", ".max(2)", ".length(2)", ".nonempty()"])}`, () => some(a.sample, 3)),
      () => made(`z.tuple([${a.code}, ${b.code}])${pick(["", ".rest(z.number())"])}`, () => [a.sample(), b.sample(), 1].slice(0, pick([1, 2, 2, 3]))),
      () => keyed(`z.record(${pick(["z.string()", "z.enum(['a', 'b'])", "z.string().regex(/[ab]/)"])}, ${a.code})`, [["a", a], ["b", a]]),
      () => either(pick([`z.union([${a.code}, ${b.code}])`, `${a.code}.or(${b.code})`]), [a, b]),
      () => keyed(`z.object({ a: ${a.code} })${pick(["", ".strict()"])}.and(z.object({ b: ${b.code} })${pick(["", ".strict()"])})`, [["a", a], ["b", b]]),
      () => keyed(
        `z.discriminatedUnion('t', [z.object({ t: z.literal('x'), a: ${a.code} }), z.object({ t: z.literal('y'), b: ${b.code} })])`,
        [["t", of("", ["x", "y"])], ["a", a], ["b", b]],
      ),
      () => either(`z.lazy(() => ${a.code})`, [a]),
    ])();
  }

  return () => expression(pick([0, 1, 1, 2]));
}

export const PRELUDE = "const Tree = z.object({ name: z.string(), kids: z.array(z.lazy(() => Tree)) });";
