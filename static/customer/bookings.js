// The customer's bookings: those still to come or to pay for, then the rest.

import { Button, Card, Empty, Loaded, Row, html, isOver, t, useList, useLive, useLiveEvent } from "kit";
import { BookingRow } from "./reminders.js";

function Group({ title, bookings }) {
  return bookings.length > 0 && html`
    <h2 class="section">${title}</h2>
    <${Card} flush>${bookings.map((booking) => html`<${BookingRow} key=${booking.id} booking=${booking} />`)}<//>`;
}

export default function Bookings() {
  const all = useList("/v1/bookings");
  // The socket has every unfinished booking, even one made before the pages that are shown.
  const live = useLive("bookings");
  useLiveEvent("change", all.reload);
  const empty = html`<${Empty} icon="calendar" title=${t("No bookings yet", "还没有预约单")}
    text=${t("Choose a service and a time, and a merchant near you takes it.", "选好服务和时间，附近的商家就会接单。")}>
    <${Button} primary href="#/services">${t("Book a visit", "去预约")}<//>
  <//>`;
  const draw = (listed) => {
    const open = (live.synced ? live.items : listed.filter((b) => !isOver(b)))
      .toSorted((a, b) => Date.parse(a.start) - Date.parse(b.start));
    const isOwed = ({ state, due }) => state === "awaiting_payment" || (state === "cancelled" && due > 0);
    const over = listed.filter((b) => isOver(b) && !open.some(({ id }) => id === b.id));
    return html`
      <${Card} flush><${Row} href="#/series" icon="refresh" title=${t("Recurring visits", "定期服务")}
        text=${t("Every week, fortnight or month", "每周、每两周或每月上门")} /><//>
      <${Group} title=${t("To pay", "待支付")} bookings=${[...open, ...over].filter(isOwed)} />
      <${Group} title=${t("Coming", "进行中")} bookings=${open.filter((b) => !isOwed(b))} />
      <${Group} title=${t("Earlier", "历史记录")} bookings=${over.filter((b) => !isOwed(b))} />`;
  };
  return html`<${Loaded} of=${all} empty=${empty}>${draw}<//>`;
}
