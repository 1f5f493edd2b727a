// The merchant's bookings: those under way, live, and those that are over.

import {
  BookingBadge, Button, Card, Empty, Loaded, Row, Tabs, dayOf, go, html, money, showDay, showSpan, showTime, t,
  useList, useLive, useState,
} from "kit";
import { ToAnswer, byDeadline } from "./answers.js";
import { CrewNames } from "./business.js";
import { needsAnswer } from "./watch.js";

const PAGE = 50;

function BookingRow({ booking, when }) {
  const { id, state, service_name, price, address, worker_ids } = booking;
  const crew = worker_ids.length > 0 && html` · <${CrewNames} ids=${worker_ids} />`;
  return html`<${Row} href="#/bookings/${id}" title=${service_name} text=${html`${when}${crew}`}
    end=${html`<span class="figure"><strong>${money(price)}</strong><${BookingBadge} state=${state} /></span>`}>
    <span class="muted clip">${address.text ?? address.district}</span>
  <//>`;
}

function Current() {
  const held = useLive("bookings");
  const [most, setMost] = useState(PAGE);
  const agreed = held.items.filter((one) => !needsAnswer(one)).sort((a, b) => Date.parse(a.start) - Date.parse(b.start));
  const days = new Map();
  for (const one of agreed.slice(0, most)) days.set(dayOf(one.start), [...(days.get(dayOf(one.start)) ?? []), one]);
  const empty = html`<${Empty} icon="list" title=${t("No bookings under way", "暂无进行中的预约单")}>
    <${Button} primary href="#/pool">${t("Go to the pool", "去抢单")}<//><//>`;
  const more = agreed.length > most ? () => setMost(most + PAGE) : null;
  return html`<${Loaded} of=${{ ...held, more }} empty=${empty}>${(all) => html`
    ${all.filter(needsAnswer).sort(byDeadline).map((one) => html`<${ToAnswer} key=${one.id} booking=${one} />`)}
    ${[...days].map(([day, bookings]) => html`
      <h2 class="section" key=${day}>${showDay(day)}</h2>
      <${Card} flush>${bookings.map((one) => html`
        <${BookingRow} key=${one.id} booking=${one} when="${showTime(one.start)}–${showTime(one.end)}" />`)}<//>`)}`}<//>`;
}

function Over({ state }) {
  const list = useList("/v1/bookings", { state });
  return html`<${Loaded} of=${list} empty=${t("None so far", "暂无记录")}>${(all) => html`<${Card} flush>
    ${all.map((one) => html`<${BookingRow} key=${one.id} booking=${one} when=${showSpan(one.start, one.end)} />`)}
  <//>`}<//>`;
}

export default function Bookings({ query: { tab } }) {
  const tabs = [[undefined, t("Under way", "进行中")], ["completed", t("Completed", "已完成")], ["cancelled", t("Cancelled", "已取消")]];
  return html`
    <${Tabs} tabs=${tabs} value=${tab} onChange=${(next) => go("/bookings", { tab: next }, { replace: true })} />
    ${tab ? html`<${Over} state=${tab} />` : html`<${Current} />`}`;
}
