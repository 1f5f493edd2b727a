// Booking one service: where, who, when, how often, and the price line by line.

import {
  Button, Card, Field, FreeTimes, Loaded, Note, Problem, api, go, html, money, now, showDateTime, t, useAction,
  useLoad, useState, useTitle,
} from "kit";
import { Where, useWhere } from "./address-book.js";
import { Foot } from "./looks.js";
import { MerchantChoice, useMerchants } from "./merchant-choice.js";
import { addToCart, useAllOwn } from "./own.js";
import { QuoteLines, Savings, useQuote } from "./savings.js";
import { describeService } from "./services.js";

const REPEATS = [
  ["", t("Once", "仅一次")],
  ["week", t("Weekly", "每周")],
  ["fortnight", t("Fortnightly", "每两周")],
  ["month", t("Monthly", "每月")],
];

function cancellingTerms({ cancel_fee: fee, free_until }) {
  if (!fee) return t("Cancelling is free.", "可免费取消。");
  if (Date.parse(free_until) <= now()) {
    return t(`Once a merchant has confirmed, cancelling costs ${money(fee)}.`, `商家确认后取消需支付 ${money(fee)}。`);
  }
  const until = showDateTime(free_until);
  return t(`Cancelling is free until ${until}, and then costs ${money(fee)}.`, `${until} 前可免费取消，之后取消需支付 ${money(fee)}。`);
}

function PassChoice({ passes, value, onChange }) {
  const options = passes.map(({ id, name, visits_left: n }) => [id, t(`${n} left · ${name}`, `剩 ${n} 次 · ${name}`)]);
  return passes.length > 0 && html`<div class="list-row"><${Field} type="select" options=${options} value=${value}
    label=${t("Membership or voucher", "会员卡或服务券")} placeholder=${t("Do not use one", "不使用")} onChange=${onChange} /></div>`;
}

function BookingForm({ service, where, query }) {
  const { address } = where;
  const [draft, setDraft] = useState({ every: "", merchant_id: query.merchant, pass_id: query.pass, savings: {} });
  const change = (name) => (value) => setDraft((held) => ({ ...held, [name]: value }));
  const { start, every, note } = draft;
  const merchants = useMerchants(service.id, address, draft.merchant_id);
  const passes = useAllOwn("passes").data
    ?.filter((pass) => pass.service_id === service.id && pass.state === "active" && pass.visits_left > 0) ?? [];
  const pass_id = passes.find(({ id }) => id === draft.pass_id)?.id;
  const merchant_id = merchants.merchant?.id;
  const wish = { service_id: service.id, start, address, merchant_id, pass_id };
  const takesSavings = !every && !pass_id;
  const priced = { ...wish, ...(takesSavings && draft.savings) };
  const quote = useQuote(start && priced);

  const book = useAction(async () => {
    const kind = every ? "series" : "bookings";
    const made = await api.post(`/v1/${kind}`, { ...priced, note: note?.trim() || undefined, every: every || undefined });
    go(`/${kind}/${made.id}`, null, { replace: true });
  });
  const chooseMerchant = (id) => setDraft({ ...draft, merchant_id: id, start: undefined });

  if (merchants.data?.length === 0) {
    return html`<${Note} tone="amber">${t("No merchant offers this service at this address.", "该地址暂无商家提供此服务。")}<//>`;
  }
  return html`
    <${MerchantChoice} merchants=${merchants} from=${address.location} onChange=${chooseMerchant} />
    <${Card} title=${t("When", "上门时间")}>
      <${FreeTimes} serviceId=${service.id} cityId=${address.city_id} location=${address.location} merchantId=${merchant_id}
        value=${start} onChange=${change("start")} />
    <//>
    <${Card} class="one-line">
      <${Field} type="choice" label=${t("Repeat", "重复")} options=${REPEATS} value=${every} onChange=${change("every")}
        hint=${every && t(
          "Each visit is booked and priced as it comes near, without coupons or points. You can skip one or stop at any time.",
          "每次服务临近时自动预约并计价，不使用优惠券和积分；可随时跳过或结束。",
        )} />
      <${Field} type="textarea" rows="2" label=${t("Note for the worker", "给服务人员留言")} maxLength="2000" value=${note}
        placeholder=${t("Pets, parking, how to get in…", "宠物、停车、门禁等")} onChange=${change("note")} />
    <//>
    ${start && html`<${Card} flush title=${every ? t("Price of the first visit", "首次服务费用") : t("Price", "费用明细")}>
      <${PassChoice} passes=${passes} value=${pass_id} onChange=${change("pass_id")} />
      ${takesSavings && html`<${Savings} wish=${wish} quote=${quote.data} value=${draft.savings} onChange=${change("savings")} />`}
      <div class="list-row stack"><${Loaded} of=${quote}>${(q) => html`
        <${QuoteLines} quote=${q} />
        <p class="muted small">${q.total > 0 && t("You pay after the visit. ", "服务完成后付款。")}${cancellingTerms(q)}</p>`}<//>
      </div>
    <//>`}
    ${book.error?.code === "unpaid_balance" && html`<${Problem} error=${book.error} />
      <${Button} href="#/bookings">${t("Go to your bookings", "查看预约单")}<//>`}
    <${Foot} label=${start ? showDateTime(start) : t("Choose a time", "请选择时间")} amount=${quote.data ? money(quote.data.total) : "—"}>
      ${takesSavings && !merchant_id && html`<${Button} icon="cart" label=${t("Add to cart", "加入购物车")}
        onClick=${() => addToCart({ service_id: service.id, start })} />`}
      <${Button} primary disabled=${!quote.data} busy=${book.busy} onClick=${book.run}>${t("Book", "立即预约")}<//>
    <//>
  `;
}

export default function Book({ params, query }) {
  const service = useLoad(`/v1/services/${params.id}`);
  const where = useWhere();
  useTitle(service.data?.name);
  return html`<${Loaded} of=${service}>${(s) => html`
    <p class="muted lead">${describeService(s)}</p>
    ${s.on_sale ? html`
      <${Where} where=${where} />
      ${where.address && html`<${BookingForm} key=${where.saved.id} service=${s} where=${where} query=${query} />`}
    ` : html`<${Note} tone="amber">${t("This service is not on sale.", "此服务已下架。")}<//>`}`}<//>`;
}
