// Background work that kept failing.

import { Button, Card, Empty, Loaded, Row, api, html, showDateTime, t, useList } from "kit";
import { linkTo } from "./links.js";
import { taskName } from "./tasks.js";

export default function Parked() {
  const parked = useList("/v1/parked", null, { everyMs: 30_000 });
  const rerun = (id) => () => api.post(`/v1/parked/${id}/rerun`).then(parked.reload);
  return html`
    <p class="muted">${t("Work that failed ten times waits here, and nothing is lost. Mend the cause, then try it again.", "连续失败十次的后台任务会搁置在这里，不会丢失。排除故障后重试即可。")}</p>
    <${Card} flush><${Loaded} of=${parked} empty=${html`<${Empty} icon="check" title=${t("Nothing is parked", "没有搁置的任务")} />`}>
      ${(all) => all.map(({ id, kind, key, due_at, last_error }) => html`
        <${Row} key=${id} title=${taskName(kind)} text=${t(`Was due ${showDateTime(due_at)}`, `原定${showDateTime(due_at)} 执行`)} end=${html`
          ${linkTo(key) && html`<${Button} small quiet href=${linkTo(key.match(/^\w+/)[0])}>${t("Open", "查看")}<//>`}
          <${Button} small icon="refresh" done=${t("Queued again", "已重新排队")} onClick=${rerun(id)}>${t("Try again", "重试")}<//>`}>
          <code class="prose small">${last_error}</code>
        <//>`)}
    <//><//>`;
}
