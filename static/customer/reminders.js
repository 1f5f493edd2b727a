// What is waiting for the customer: a visit under way or to pay for, and unpaid checkouts.

import { BookingBadge, Card, Countdown, Row, html, money, showSpan, t, useLoad } from "kit";

const UNPAID_POLL_MS = 15_000;

export function BookingRow({ booking: b }) {
  const isOwed = b.due > 0 && ["awaiting_payment", "cancelled"].includes(b.state);
  return html`<${Row} href="#/bookings/${b.id}" title=${b.service_name} text=${showSpan(b.start, b.end, b.address.city_id)}
    end=${html`<${BookingBadge} state=${b.state} />`}>
    ${isOwed && html`<span class="owed small">${t(`${money(b.due)} to pay`, `待支付 ${money(b.due)}`)}</span>`}
    ${!isOwed && b.merchant_name && html`<span class="muted clip">${b.merchant_name}</span>`}
  <//>`;
}

export function UnpaidCheckouts() {
  const unpaid = useLoad("/v1/checkouts", { state: "awaiting_payment" }, { everyMs: UNPAID_POLL_MS }).data?.items;
  return unpaid?.length > 0 && html`<${Card} flush data-tone="amber">${unpaid.map(({ id, total, expires_at }) => html`
    <${Row} key=${id} href="#/checkouts/${id}" icon="clock" title=${t(`${money(total)} is waiting to be paid`, `订单待支付 ${money(total)}`)}
      text=${html`${t("Held for ", "剩余 ")}<${Countdown} until=${expires_at} />`}
      end=${html`<span class="link">${t("Pay", "去支付")}</span>`} />`)}
  <//>`;
}
