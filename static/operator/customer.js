// One customer: standing, wallet, bookings and data.

import {
  Badge, Button, Card, Facts, Loaded, Stat, api, city, html, lazy, may, money, number, openForm, showDate, t, useLoad, useState, useTitle,
} from "kit";
import { BookingList } from "./bookings.js";
import { ContactButton } from "./contact.js";
import { askWhy } from "./desk.js";

const Series = lazy(() => import("./series.js"));
const Privacy = lazy(() => import("./privacy.js"));

const payOut = (path, balance, onPaid) => void openForm({
  title: t("Pay the balance back", "退回钱包余额"),
  text: t("Make the transfer at the bank first. This only records it.", "请先到银行转账，此处仅作记录。"),
  values: { amount: balance },
  fields: [
    { name: "amount", type: "money", label: t("Amount", "金额"), required: true },
    { name: "reference", label: t("The transfer's reference", "转账流水号"), required: true, maxLength: 500 },
  ],
  submit: t("Record", "记录"),
  onSubmit: (body) => api.post(`${path}/wallet-payouts`, body).then(onPaid),
});

function Wallet({ path, onPaidOut }) {
  const held = useLoad(() => Promise.all([api.get(`${path}/wallet`), api.get(`${path}/loyalty`)]), [path]);
  return html`<${Loaded} of=${held}>${([{ balance, points, coupons }, { level, year_spend, member_until }]) => html`<div class="stats">
    <${Stat} label=${t("Balance", "余额")} value=${money(balance)} hint=${may("finance") && balance > 0 && html`
      <${Button} small quiet onClick=${() => payOut(path, balance, onPaidOut)}>${t("Pay back", "退回余额")}<//>`} />
    <${Stat} label=${t("Points", "积分")} value=${number(points)} />
    <${Stat} label=${t("Usable coupons", "可用优惠券")} value=${coupons.filter(({ state }) => state === "available").length} />
    <${Stat} label=${t("Spent in a year", "近一年消费")} value=${money(year_spend)}
      hint=${[level === "vip" && "VIP", member_until && t(`Member until ${showDate(member_until)}`, `会员有效期至${showDate(member_until)}`)].filter(Boolean).join(" · ")} />
  </div>`}<//>`;
}

export default function Customer({ params: { id } }) {
  const path = `/v1/customers/${id}`;
  const customer = useLoad(path);
  const [payouts, setPayouts] = useState(0);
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
        <${ContactButton} icon="bell" id=${id} />
        ${blocked ? html`<${Button} onClick=${unblock}>${t("Unblock", "解除拉黑")}<//>` : html`<${Button} danger onClick=${block}>${t("Block", "拉黑")}<//>`}
        ${!blocked && city() && html`<${Button} primary icon="plus" href="#/customers/${id}/book">${t("Book", "代客下单")}<//>`}
      </div>
    </div><//>
    <${Wallet} key="wallet ${payouts}" path=${path} onPaidOut=${() => setPayouts(payouts + 1)} />
    <${BookingList} title=${t("Bookings", "预约单")} filters=${{ customer_id: id, limit: 10 }} />
    <${Series} customerId=${id} />
    <${Privacy} key="privacy ${payouts}" id=${id} onChanged=${customer.reload} />`}<//>`;
}
