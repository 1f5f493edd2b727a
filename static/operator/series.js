// A customer's series, on its page.

import { Card, Loaded, html, t, useList } from "kit";
import { SeriesDetail } from "../kit/series.js";

export default function CustomerSeries({ customerId }) {
  const all = useList("/v1/series", { customer_id: customerId });
  const none = html`
    <${Card} title=${t("Recurring visits", "定期服务")}><p class="muted">${t("None.", "暂无。")}</p><//>`;
  return html`<${Loaded} of=${all} empty=${none}>${(items) => items.map(
    (series) => html`<${SeriesDetail} key=${series.id} series=${series} onChanged=${all.reload} />`,
  )}<//>`;
}
