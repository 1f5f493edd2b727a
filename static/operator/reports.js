// The business in figures: headlines, charts over time, and the cities side by side.

import {
  Button, Card, Empty, Field, Loaded, Stat, Table, addDays, addStylesheet, api, cities, city, count, download, html,
  locale, may, money, number, t, today, useLoad, useState,
} from "kit";
import { Chart } from "./charts.js";

await addStylesheet("/static/operator/reports.css");

const SLOW_REPORT_MS = 65_000;
const NONE = "–";
const RANGES = [
  ["7", t("7 days", "近 7 天")],
  ["30", t("30 days", "近 30 天")],
  ["90", t("90 days", "近 90 天")],
  ["365", t("A year", "近一年")],
  ["custom", t("Other dates", "自选日期")],
];
const STEPS = [["day", t("Day", "日")], ["week", t("Week", "周")], ["month", t("Month", "月")]];
const USUAL_STEP = { 7: "day", 30: "day", 90: "week", 365: "month" };

const orNone = (show) => (value) => (value == null ? NONE : show(value));
const share = orNone(new Intl.NumberFormat(locale, { style: "percent", maximumFractionDigits: 1 }).format);
const stars = orNone((value) => value.toFixed(2));
const wait = orNone((seconds) => {
  const [unit, amount] = seconds < 120 ? ["second", seconds] : seconds < 7200 ? ["minute", seconds / 60] : ["hour", seconds / 3600];
  return amount.toLocaleString(locale, { style: "unit", unit, maximumFractionDigits: 1 });
});
const roundMoney = (amount) => money(amount).replace(/[.,]00(?!\d)/, "");

const WORDS = {
  bookings: t("Bookings", "预约单"),
  completed: t("Completed", "已完成"),
  revenue: t("Revenue", "服务收入"),
  commission: t("Commission", "平台佣金"),
  cancellation_rate: t("Cancellation rate", "取消率"),
  reschedule_rate: t("Reschedule rate", "改期率"),
  grab_median_s: t("Median", "中位数"),
  grab_p90_s: t("90% within", "九成不超过"),
  grab: t("Time to grab", "抢单用时"),
  stars: t("Average rating", "平均评分"),
  mall_sales: t("Mall sales", "商城销售额"),
  recommended_sales: t("From recommendations", "来自推荐"),
  recommended_share: t("Mall share from recommendations", "商城推荐占比"),
};

const CHARTS = [
  { title: WORDS.bookings, tones: { bookings: "brand", completed: "amber" }, show: number, bars: true, whole: true, least: 4 },
  { title: WORDS.revenue, tones: { revenue: "brand", commission: "amber" }, show: money, tick: roundMoney, bars: true, least: 10_000, isMoney: true },
  { title: t("Cancelled and moved", "取消与改期"), tones: { cancellation_rate: "red", reschedule_rate: "blue" }, show: share, least: 0.05 },
  { title: WORDS.grab, tones: { grab_median_s: "brand", grab_p90_s: "violet" }, show: wait },
  { title: t("Ratings", "评价"), tones: { stars: "amber" }, show: stars, tick: number, whole: true, range: [1, 5.2] },
  { title: WORDS.recommended_share, tones: { recommended_share: "violet" }, show: share, least: 0.05 },
];

function Headlines({ total }) {
  const ofBookings = (n) => t(`${number(n)} of ${number(total.bookings)}`, `${number(total.bookings)} 单中的 ${number(n)} 单`);
  return html`<div class="stats report-stats">
    <${Stat} label=${WORDS.bookings} value=${number(total.bookings)}
      hint=${t(`${number(total.completed)} jobs completed`, `完成 ${number(total.completed)} 单`)} />
    ${may("finance") && html`<${Stat} label=${WORDS.revenue} value=${money(total.revenue ?? 0)}
      hint=${`${WORDS.commission} ${money(total.commission ?? 0)}`} />`}
    <${Stat} label=${WORDS.cancellation_rate} value=${share(total.cancellation_rate)} hint=${ofBookings(total.cancelled)} />
    <${Stat} label=${WORDS.reschedule_rate} value=${share(total.reschedule_rate)} hint=${ofBookings(total.rescheduled)} />
    <${Stat} label=${t("Median time to grab", "抢单用时中位数")} value=${wait(total.grab_median_s)}
      hint=${`${WORDS.grab_p90_s} ${wait(total.grab_p90_s)}`} />
    <${Stat} label=${WORDS.stars} value=${stars(total.stars)} hint=${count(total.ratings, "rating", "ratings", "条评价")} />
    ${may("finance") && html`<${Stat} label=${WORDS.mall_sales} value=${money(total.mall_sales ?? 0)}
      hint=${count(total.mall_orders, "order", "orders", "笔订单")} />`}
    <${Stat} label=${WORDS.recommended_sales} value=${share(total.recommended_share)}
      hint=${t("of the mall's sales", "占商城销售额")} />
  </div>`;
}

function Charts({ periods, by }) {
  const parts = by === "month" ? { year: "numeric", month: "short" } : { month: "short", day: "numeric" };
  const format = new Intl.DateTimeFormat(locale, { ...parts, timeZone: "UTC" });
  const labels = periods.map(({ first_day }) => format.format(new Date(first_day)));
  return html`<div class="charts">${CHARTS.filter(({ isMoney }) => !isMoney || may("finance")).map((chart) => {
    const lines = Object.entries(chart.tones).map(([key, tone]) => ({ label: WORDS[key], tone, values: periods.map((one) => one[key]) }));
    const hasValues = lines.some(({ values }) => values.some((value) => value != null));
    return html`<${Card} title=${chart.title}>${hasValues
      ? html`<${Chart} ...${chart} labels=${labels} lines=${lines} />`
      : html`<p class="muted chart-empty">${t("Nothing to chart in this period.", "这段时间没有数据。")}</p>`}<//>`;
  })}</div>`;
}

function Cities({ rows }) {
  const figure = (key, show, label = WORDS[key]) => ({ label, end: true, cell: (row) => show(row[key]) });
  return html`<${Card} title=${t("By city", "各城市")} flush>
    <${Table} rows=${rows.toSorted((a, b) => b.bookings - a.bookings)} columns=${[
      { label: t("City", "城市"), cell: (row) => cities.find(({ id }) => id === row.city_id)?.name ?? NONE },
      figure("bookings", number),
      may("finance") && figure("revenue", money),
      figure("cancellation_rate", share),
      figure("reschedule_rate", share),
      figure("grab_median_s", wait, WORDS.grab),
      figure("stars", stars),
      figure("recommended_share", share, WORDS.recommended_sales),
    ]} />
  <//>`;
}

const lastDays = (range) => ({ range, first_day: addDays(today(), 1 - range), last_day: today(), by: USUAL_STEP[range] });

export default function Reports() {
  const [{ range, ...period }, setPeriod] = useState(lastDays("30"));
  const [cityId, setCityId] = useState(city()?.id ?? "all");
  const change = (name) => (value) => value && setPeriod({ range, ...period, [name]: value });
  const query = { ...period, city_id: cityId === "all" ? undefined : cityId };
  const isOrdered = period.first_day <= period.last_day;
  const read = async () => (await api.send("GET", "/v1/reports", { query, timeoutMs: SLOW_REPORT_MS })).body;
  const report = useLoad(isOrdered ? read : null, [query]);
  const save = (format) => () => download("/v1/exports/report", { ...query, format, language: t("en", "zh") });
  const isQuiet = ({ total }) => !(total.bookings || total.completed || total.revenue || total.ratings || total.mall_orders);
  return html`<div class="filters report-filters">
      <${Field} name="range" type="select" required label=${t("Period", "时间范围")} options=${RANGES} value=${range}
        onChange=${(chosen) => chosen && setPeriod(chosen === "custom" ? { ...period, range: chosen } : lastDays(chosen))} />
      ${range === "custom" && html`
        <${Field} name="first_day" type="date" required label=${t("From", "开始日期")} value=${period.first_day} onChange=${change("first_day")} />
        <${Field} name="last_day" type="date" required label=${t("Until", "结束日期")} value=${period.last_day} onChange=${change("last_day")} />`}
      <${Field} name="by" type="select" required label=${t("By", "汇总方式")} options=${STEPS} value=${period.by} onChange=${change("by")} />
      ${cities.length > 1 && html`<${Field} name="city" type="select" required label=${t("Covering", "城市")} value=${cityId} onChange=${setCityId}
        options=${[["all", t("All cities", "全部城市")], ...cities.map(({ id, name }) => [id, name])]} />`}
      <div class="row report-exports">
        <${Button} icon="download" disabled=${!isOrdered} onClick=${save("xlsx")}>Excel<//>
        <${Button} icon="download" disabled=${!isOrdered} onClick=${save("csv")}>CSV<//>
      </div>
    </div>
    ${!isOrdered
      ? html`<${Empty} icon="calendar" title=${t("The last day lies before the first", "结束日期早于开始日期")} />`
      : html`<${Loaded} of=${report}>${(found) => isQuiet(found)
        ? html`<${Empty} icon="chart" title=${t("Nothing happened in this period", "这段时间没有业务")}
            text=${t("Choose a longer period or another city.", "请换个时间范围或城市。")} />`
        : html`<${Headlines} total=${found.total} />
          <${Charts} periods=${found.periods} by=${period.by} />
          ${found.cities.length > 1 && html`<${Cities} rows=${found.cities} />`}
          <p class="muted small">${t(
            "Days run by each city's own clock. Rates and time to grab are those of the bookings made in the period. Revenue counts when a job is completed, less refunds.",
            "日期按各城市当地时间计算。取消率、改期率和抢单用时针对期间内创建的预约单；服务收入在完成时计入，已扣除退款。",
          )}</p>`}<//>`}`;
}
