// Every change of the shop, newest first.

import { Card, Loaded, api, html, roleName, showDateTime, t, useLiveEvent, useLoad, useState } from "kit";
import { own } from "./business.js";
import { TERMS } from "./shop-terms.js";

const PAGE = 50;

function Change({ before, after, at, actor, action, reason }) {
  const changed = Object.entries(TERMS).filter(([name]) => JSON.stringify(before[name]) !== JSON.stringify(after[name]));
  const notes = [showDateTime(at), roleName(actor.role), action === "shop.rolled_back" && t("rolled back", "回滚")];
  return html`<li>
    ${changed.map(([name, { title, show }]) => html`
      <strong>${title}</strong><span class="prose"><span class="muted">${show(before[name])} → </span>${show(after[name])}</span>`)}
    ${!changed.length && html`<strong>${t("Saved with no change", "保存，内容未变")}</strong>`}
    ${reason && html`<span class="prose">${reason}</span>`}
    <span class="muted small">${notes.filter(Boolean).join(" · ")}</span>
  </li>`;
}

export default function ShopHistory() {
  const read = useLoad(async () => (await api.all(own("/shop/history"))).reverse(), []);
  const [most, setMost] = useState(PAGE);
  useLiveEvent("shop", read.reload);
  const more = read.data?.length > most ? () => setMost(most + PAGE) : null;
  return html`<${Loaded} of=${{ ...read, more }} empty=${t("The shop has never been changed", "暂无变更记录")}>${(all) => html`
    <${Card}><ol class="trail">${all.slice(0, most).map((one) => html`<${Change} key=${one.id} ...${one} />`)}</ol><//>`}<//>`;
}
