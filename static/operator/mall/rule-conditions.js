// A recommendation rule's condition as a list of clauses, to CEL and back. It touches no page.

const named = (list) => `${list}.exists(name, name.matches($))`;

/** Each test is CEL with `$` in its value's place, and the kind of that value. */
export const TESTS = {
  total_at_least: ["total >= $", "money"],
  total_under: ["total < $", "money"],
  in_city: ["city_id == $", "city"],
  has_category: ["$ in categories", "category"],
  lacks_category: ["!($ in categories)", "category"],
  has_service: ["$ in service_ids", "service"],
  lacks_service: ["!($ in service_ids)", "service"],
  has_product: ["$ in product_ids", "product"],
  lacks_product: ["!($ in product_ids)", "product"],
  product_named: [named("products"), "words"],
  service_named: [named("services"), "words"],
  is_vip: ['level == "vip"'],
  is_regular: ['level == "regular"'],
  is_member: ["is_member"],
  is_no_member: ["!is_member"],
  spent_at_least: ["year_spend >= $", "money"],
  spent_under: ["year_spend < $", "money"],
  points_at_least: ["points >= $", "number"],
  bought_last_month: [named("bought[1]"), "words"],
  bought_three_months: [`[products, bought[1], bought[2]].all(month, ${named("month")})`, "words"],
  not_bought_lately: [`!bought.exists(month, ${named("month")})`, "words"],
};

const JOINTS = { all: " && ", any: " || " };
const ANY_CASE = "(?i)";

const escaped = (text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
const isWhole = (kind) => kind === "money" || kind === "number";

function literal(kind, value) {
  if (kind !== "words") return JSON.stringify(value);
  const words = (value ?? "").split(/[,，、]/).map((word) => word.trim()).filter(Boolean);
  return JSON.stringify(ANY_CASE + words.map(escaped).join("|"));
}

function valueOf(kind, text) {
  const value = JSON.parse(text);
  if (kind !== "words") return value;
  const words = value.slice(ANY_CASE.length).match(/(?:\\.|[^|])+/g) ?? [];
  return words.map((word) => word.replace(/\\(.)/g, "$1")).join(", ");
}

/** With no clause, it always holds. */
export function writeCondition({ match, clauses }) {
  const written = clauses.map(({ test, value }) => {
    const [cel, kind] = TESTS[test];
    return cel.replace("$", () => literal(kind, value));
  });
  return written.join(JOINTS[match]) || "true";
}

const JSON_STRING = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\bfnrt]|\\u[0-9a-f]{4})*"`;
const PATTERNS = Object.entries(TESTS).map(([test, [cel, kind]]) => {
  const value = isWhole(kind) ? "(0|[1-9][0-9]*)" : `(${JSON_STRING})`;
  return [test, kind, new RegExp(`^${cel.split("$").map(escaped).join(value)}`)];
});

/** Null for a condition that clauses cannot say exactly, which is then edited as text. */
export function readCondition(condition) {
  const read = { match: "all", clauses: [] };
  for (let rest = condition === "true" ? "" : condition; rest; ) {
    const [test, kind, pattern] = PATTERNS.find(([, , one]) => one.test(rest)) ?? [];
    if (!test) return null;
    const [whole, text] = pattern.exec(rest);
    read.clauses.push({ test, value: kind && valueOf(kind, text) });
    if (rest.startsWith(JOINTS.any, whole.length)) read.match = "any";
    rest = rest.slice(whole.length + JOINTS.all.length);
  }
  return writeCondition(read) === condition ? read : null;
}
