// The merchant's days and months in figures, newest first.

import { Card, Empty, Loaded, Row, Stat, Tabs, count, html, locale, money, number, session, showDay, t, useList, useState } from "kit";

const MONTH = new Intl.DateTimeFormat(locale, { year: "numeric", month: "long", timeZone: "UTC" });
const periodOf = ({ span, first_day }) => (span === "day" ? showDay(first_day) : MONTH.format(new Date(first_day)));

function Figures({ of: one }) {
  return html`<h2 class="section">${periodOf(one)}</h2>
    <div class="stats" aria-live="polite">
      <${Stat} label=${t("Earned", "收入")} value=${money(one.earnings)} tone="green"
        hint=${t(`of ${money(one.revenue)} in sales`, `营业额 ${money(one.revenue)}`)} />
      <${Stat} label=${t("Completed", "已完成")} value=${number(one.completed)}
        hint=${t(`${number(one.confirmed)} newly confirmed`, `新确认 ${number(one.confirmed)} 单`)} />
      <${Stat} label=${t("Average rating", "平均评分")} value=${one.stars?.toFixed(1) ?? "–"}
        hint=${count(one.ratings, "rating", "ratings", "条评价")} />
      <${Stat} label=${t("Cancelled", "已取消")} value=${number(one.cancelled)} hint=${t("while you held them", "接单后被取消")} />
    </div>`;
}

function Periods({ span }) {
  const list = useList(`/v1/merchants/${session.me.id}/summaries`, { span });
  const [day, setDay] = useState();
  const show = (one) => () => {
    setDay(one.first_day);
    scrollTo(0, 0);
  };
  const when = span === "day"
    ? t("Each day's summary comes at 07:00 the next morning.", "每天早上 7 点送达前一天的日报。")
    : t("Each month's summary comes on the morning of the 1st.", "每月 1 日早上送达上个月的月报。");
  return html`<${Loaded} of=${list} empty=${html`<${Empty} icon="chart" title=${t("No summary yet", "暂无简报")} text=${when} />`}>
    ${(all) => html`<${Figures} of=${all.find((one) => one.first_day === day) ?? all[0]} />
      ${all.length > 1 && html`<${Card} flush>${all.map((one) => html`<${Row} key=${one.first_day} onClick=${show(one)}
        title=${periodOf(one)} text=${t(`${number(one.completed)} completed`, `完成 ${number(one.completed)} 单`)} end=${money(one.earnings)} />`)}<//>`}
      <p class="muted small">${when} ${t("Later refunds show in your balance.", "之后发生的退款体现在余额中。")}</p>`}
  <//>`;
}

export default function Summaries({ query }) {
  const [span, setSpan] = useState(query?.span === "month" ? "month" : "day");
  return html`<${Tabs} tabs=${[["day", t("Daily", "日报")], ["month", t("Monthly", "月报")]]} value=${span} onChange=${setSpan} />
    <${Periods} key=${span} span=${span} />`;
}
