// Looks for a way to share out one day's jobs with less travel, and applies it whole or not at all.

import {
  Button, Card, Empty, Loaded, Problem, Row, Stat, api, count, html, openDialog, showDay, showMinutes, showTime, t, toast,
  useAction, useLoad,
} from "kit";

const PLAN_WITHIN_MS = 60_000;
const names = (list) => list.join(t(", ", "、"));

function Proposal({ found, timezone, apply, onRetry, onClose }) {
  const { run, busy, error } = useAction(apply, { quiet: true });
  if (!found.changes.length) {
    return html`
      <${Empty} icon="check" title=${found.jobs ? t("Already well arranged", "当前安排已经很合理") : t("Nothing to rearrange", "没有可调整的日程")}
        text=${found.jobs
          ? t("No other way was found that would save travel.", "没有找到更省路程的安排。")
          : t("Only jobs that have yet to start can change hands.", "只有尚未开始的日程才能换人。")} />
      <div class="actions"><${Button} onClick=${onClose}>${t("Close", "关闭")}<//></div>`;
  }
  const jobs = count(found.changes.length, "job changes", "jobs change", "单");
  return html`
    <div class="stats">
      <${Stat} tone="green" label=${t("Travel saved", "节省路程")} value=${showMinutes(found.minutes_saved)}
        hint=${`${showMinutes(found.minutes_before)} → ${showMinutes(found.minutes_after)}`} />
    </div>
    <p class="muted">${t(
      `${jobs} hands. Customers' times stay as they are, and workers are told of confirmed jobs.`,
      `${jobs}需要换人。客户的预约时间不变，已确认的单会通知服务人员。`,
    )}</p>
    <${Card} flush>${found.changes.map((change) => html`<${Row} key=${change.booking_id} icon="swap"
      title=${`${names(change.old_worker_names)} → ${names(change.worker_names)}`}
      text=${[change.service_name, change.district].filter(Boolean).join(" · ")} end=${showTime(change.start, timezone)} />`)}
    <//>
    <${Problem} error=${error} />
    <div class="actions">
      <${Button} onClick=${onClose}>${t("Keep as it is", "保持不变")}<//>
      ${error && error.code !== "unavailable"
        ? html`<${Button} primary icon="refresh" onClick=${onRetry}>${t("Look again", "重新计算")}<//>`
        : html`<${Button} primary busy=${busy} onClick=${run}>${t("Apply all", "全部应用")}<//>`}
    </div>`;
}

function Search({ merchantId, date, timezone, close }) {
  const path = `/v1/merchants/${merchantId}/arrangement`;
  const ask = async () => (await api.send("POST", path, { body: { date }, timeoutMs: PLAN_WITHIN_MS })).body;
  const proposal = useLoad(ask, [path, date]);
  async function apply() {
    const { basis, changes, minutes_saved: saved } = proposal.data;
    await api.post(`${path}/apply`, {
      date, basis, changes: changes.map(({ booking_id, worker_ids }) => ({ booking_id, worker_ids })),
    });
    toast(t(`Rearranged: ${showMinutes(saved)} less travel`, `已调整，少走 ${showMinutes(saved)}路程`));
    close(true);
  }
  function retry() {
    proposal.set(undefined);
    return proposal.reload();
  }
  return html`<${Loaded} of=${proposal}>${(found) => html`
    <${Proposal} found=${found} timezone=${timezone} apply=${apply} onRetry=${retry} onClose=${() => close()} />`}<//>`;
}

export default function Rearrange({ onApplied, ...day }) {
  async function open() {
    const title = `${t("Save travel", "优化路线")} · ${showDay(day.date, day.timezone)}`;
    if (await openDialog({ title }, (close) => html`<${Search} ...${day} close=${close} />`)) onApplied?.();
  }
  return html`<${Button} icon="sparkle" onClick=${() => void open()}>${t("Save travel", "优化路线")}<//>`;
}
