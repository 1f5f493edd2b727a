// One customer: standing, wallet, bookings and data.

import { Badge, Button, Card, Facts, Loaded, Stat, api, city, html, lazy, money, number, showDate, t, useLoad, useTitle } from "kit";
import { BookingList } from "./bookings.js";
import { askWhy } from "./desk.js";

const Series = lazy(() => import("./series.js"));
const Privacy = lazy(() => import("./privacy.js"));

function Wallet({ path }) {
  const held = useLoad(() => Promise.all([api.get(`${path}/wallet`), api.get(`${path}/loyalty`)]), [path]);
  return html`<${Loaded} of=${held}>${([{ balance, points, coupons }, { level, year_spend, member_until }]) => html`<div class="stats">
    <${Stat} label=${t("Balance", "余额")} value=${money(balance)} />
    <${Stat} label=${t("Points", "积分")} value=${number(points)} />
    <${Stat} label=${t("Usable coupons", "可用优惠券")} value=${coupons.filter(({ state }) => state === "available").length} />
    <${Stat} label=${t("Spent in a year", "近一年消费")} value=${money(year_spend)}
      hint=${[level === "vip" && "VIP", member_until && t(`Member until ${showDate(member_until)}`, `会员有效期至${showDate(member_until)}`)].filter(Boolean).join(" · ")} />
  </div>`}<//>`;
}

export default function Customer({ params: { id } }) {
  const path = `/v1/customers/${id}`;
  const customer = useLoad(path);
  useTitle(customer.data?.name);
  const setBlocked = (action, title, text) => () => void askWhy({
    title, text, submit: title, danger: action === "block", onSubmit: (values) => api.post(`${path}/${action}`, values).then(customer.set),
  });
  const block = setBlocked("block", t("Block", "拉黑"), t("The customer cannot book any more. What is booked already stands.", "该客户将不能再下单，已有预约不受影响。"));
  const unblock = setBlocked("unblock", t("Unblock", "解除拉黑"), t("The customer can book again.", "该客户可以重新下单。"));
  return html`<${Loaded} of=${customer}>${({ phone, blocked }) => html`
    <${Card}><div class="spread">
      <${Facts} items=${[[t("Phone", "手机号"), phone], [t("Standing", "状态"), blocked && html`<${Badge} tone="red">${t("Blocked", "已拉黑")}<//>`]]} />
      <div class="row">
        ${blocked ? html`<${Button} onClick=${unblock}>${t("Unblock", "解除拉黑")}<//>` : html`<${Button} danger onClick=${block}>${t("Block", "拉黑")}<//>`}
        ${!blocked && city() && html`<${Button} primary icon="plus" href="#/customers/${id}/book">${t("Book", "代客下单")}<//>`}
      </div>
    </div><//>
    <${Wallet} path=${path} />
    <${BookingList} title=${t("Bookings", "预约单")} filters=${{ customer_id: id, limit: 10 }} />
    <${Series} customerId=${id} />
    <${Privacy} id=${id} onChanged=${customer.reload} />`}<//>`;
}
