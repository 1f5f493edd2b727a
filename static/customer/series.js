// The customer's recurring visits: all of them, or the one that the path names.

import { Button, Card, Empty, Loaded, Row, html, t, useList, useLoad } from "kit";
import { SeriesBadge, SeriesDetail, rhythm } from "../kit/series.js";

export default ({ params }) => (params.id ? html`<${OneSeries} id=${params.id} />` : html`<${AllSeries} />`);

function OneSeries({ id }) {
  const series = useLoad(`/v1/series/${id}`);
  return html`<${Loaded} of=${series}>${(one) => html`<${SeriesDetail} series=${one} onChanged=${series.set} />`}<//>`;
}

function AllSeries() {
  const empty = html`
    <${Empty} icon="calendar" title=${t("No recurring visits", "暂无定期服务")}
      text=${t("Choose Repeat when you book.", "预约时选择“重复”即可。")}>
      <${Button} primary href="#/">${t("Book a visit", "去预约")}<//>
    <//>`;
  return html`<${Loaded} of=${useList("/v1/series")} empty=${empty}>${(all) => html`
    <${Card} flush>${all.map((series) => html`
      <${Row} key=${series.id} href=${`#/series/${series.id}`} icon="refresh" title=${series.service_name}
        text=${rhythm(series)} end=${html`<${SeriesBadge} state=${series.state} />`} />`)}
    <//>`}<//>`;
}
