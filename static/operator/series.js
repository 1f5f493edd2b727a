// A customer's series, on its page.

import { Loaded, html, t, useList } from "kit";
import { SeriesDetail } from "../kit/series.js";

export default function CustomerSeries({ customerId }) {
  const all = useList("/v1/series", { customer_id: customerId });
  return html`<${Loaded} of=${all} empty=${t("No recurring visits.", "暂无定期服务。")}>${(items) => items.map(
    (series) => html`<${SeriesDetail} key=${series.id} series=${series} onChanged=${all.reload} />`,
  )}<//>`;
}
