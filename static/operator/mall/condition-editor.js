// The field in which a rule's condition is put together from clauses, or typed as CEL.

import { Button, Field, cities, html, t } from "kit";
import { ProductPicker, categoryOptions } from "../office/choices.js";
import { TESTS, readCondition, writeCondition } from "./rule-conditions.js";

export const TEST_NAMES = {
  has_category: t("The order holds the category", "订单包含分类"),
  lacks_category: t("The order lacks the category", "订单不含分类"),
  has_service: t("The order holds the service", "订单包含服务"),
  lacks_service: t("The order lacks the service", "订单不含服务"),
  has_product: t("The order holds the product", "订单包含商品"),
  lacks_product: t("The order lacks the product", "订单不含商品"),
  product_named: t("A product's name contains", "商品名称包含"),
  service_named: t("A service's name contains", "服务名称包含"),
  total_at_least: t("The order's total is at least", "订单金额不低于"),
  total_under: t("The order's total is under", "订单金额低于"),
  in_city: t("The order is in the city", "订单所在城市为"),
  is_vip: t("The customer is a VIP", "客户是 VIP"),
  is_regular: t("The customer is no VIP", "客户不是 VIP"),
  is_member: t("The customer is a member", "客户是会员"),
  is_no_member: t("The customer is no member", "客户不是会员"),
  spent_at_least: t("A year's spending is at least", "近一年消费不低于"),
  spent_under: t("A year's spending is under", "近一年消费低于"),
  points_at_least: t("The customer's points are at least", "客户积分不低于"),
  bought_last_month: t("Bought last month", "上个月买过"),
  bought_three_months: t("Bought three months running", "连续三个月购买"),
  not_bought_lately: t("Not bought for six months", "近六个月未买过"),
};

const FACTS = "total, city_id, categories, products, services, product_ids, service_ids, level, is_member, year_spend, points, bought[0…5]";

/** The field's value: `{match, clauses}` or, for experts, `{text}`. */
export const toDraft = (condition) => readCondition(condition) ?? { text: condition };
export const fromDraft = (draft) => (draft.clauses ? writeCondition(draft) : draft.text);

function valueField(kind, { services, categories }, value) {
  return {
    money: { type: "money" },
    number: { type: "number", min: 0, max: 1e9 },
    words: { maxLength: 200, pattern: ".*[^\\s,，、].*", placeholder: t("Words, between commas", "关键词，用逗号分隔") },
    city: { type: "select", options: cities },
    category: { type: "select", options: categoryOptions(categories, value) },
    service: { type: "select", options: services },
    product: { type: ProductPicker },
  }[kind];
}

function Clause({ clause: { test, value }, choices, onChange, onRemove }) {
  const kind = TESTS[test][1];
  const retest = (next) => onChange({ test: next, value: TESTS[next][1] === kind ? value : undefined });
  return html`<div class="clause">
    <${Field} type="select" required aria-label=${t("Condition", "条件")} options=${Object.entries(TEST_NAMES)} value=${test} onChange=${retest} />
    ${kind && html`<${Field} key=${kind} ...${valueField(kind, choices, value)} required aria-label=${TEST_NAMES[test]} value=${value}
      onChange=${(next) => onChange({ test, value: next })} />`}
    <${Button} quiet icon="close" label=${t("Remove the condition", "删除条件")} onClick=${onRemove} />
  </div>`;
}

function Typed({ text, onChange }) {
  const asClauses = readCondition(text?.trim() || "true");
  return html`<div class="stack expert">
    <${Field} type="textarea" label=${t("Condition in CEL", "CEL 条件表达式")} required maxLength="2000" spellcheck=${false} value=${text}
      hint=${t(`It may use ${FACTS}. Amounts are in the currency's smallest unit.`, `可用变量：${FACTS}。金额以最小货币单位（分）计。`)}
      onChange=${(next) => onChange({ text: next })} />
    <div class="row"><${Button} small onClick=${() => onChange(asClauses ?? toDraft("true"))}>
      ${asClauses ? t("Pick conditions instead", "改为选择条件") : t("Discard it, and pick conditions", "放弃表达式，改为选择条件")}
    <//></div>
  </div>`;
}

export function ConditionEditor({ value: draft, onChange, choices }) {
  const { match, clauses } = draft;
  if (!clauses) return html`<${Typed} text=${draft.text} onChange=${onChange} />`;
  const put = (next) => onChange({ match, clauses: next });
  const whole = clauses.filter(({ test, value }) => !TESTS[test][1] || (value != null && !Number.isNaN(value)));
  return html`<div class="stack">
    ${clauses.length === 0 && html`<p class="muted">${t("With no condition, it fires every time.", "不设条件时，每次都会触发。")}</p>`}
    ${clauses.length > 1 && html`<${Field} type="choice" value=${match} onChange=${(next) => onChange({ clauses, match: next })}
      options=${[["all", t("All of these hold", "满足全部条件")], ["any", t("Any of these holds", "满足任一条件")]]} />`}
    ${clauses.map((clause, index) => html`<${Clause} clause=${clause} choices=${choices}
      onChange=${(next) => put(clauses.with(index, next))} onRemove=${() => put(clauses.toSpliced(index, 1))} />`)}
    <div class="spread">
      <${Button} small icon="plus" onClick=${() => put([...clauses, { test: "has_category" }])}>${t("Add a condition", "添加条件")}<//>
      <${Button} small quiet onClick=${() => onChange({ text: writeCondition({ match, clauses: whole }) })}>${t("Write it as CEL", "改用 CEL 表达式")}<//>
    </div>
  </div>`;
}
