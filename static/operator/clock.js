// A sandbox's clock, which only goes forward.

import { Button, Card, Form, api, dayOf, html, showTime, spellDay, t, useNow } from "kit";
import { loadAbout } from "../kit/session.js";

const JUMP_WITHIN_MS = 130_000;
const STEPS = [
  [600, t("10 minutes", "10 分钟")],
  [3600, t("1 hour", "1 小时")],
  [86_400, t("1 day", "1 天")],
  [604_800, t("1 week", "1 周")],
];

const jump = (how) => api.post("/v1/sandbox/clock", how, { timeoutMs: JUMP_WITHIN_MS }).then(loadAbout);

export default function Clock() {
  const present = useNow();
  const done = t("The clock has moved", "时钟已调整");
  return html`<div class="grid">
    <${Card}>
      <p class="big">${spellDay(dayOf(present), { dateStyle: "full" })} ${showTime(present)}</p>
      <p class="muted">${t("Whatever falls due on the way runs: reminders, lapses, settlement. The clock never goes back.", "途中到期的提醒、超时、结算等都会执行。时钟只能往前调，不能回退。")}</p>
      <div class="row">${STEPS.map(([seconds, label]) =>
        html`<${Button} icon="plus" done=${done} onClick=${() => jump({ advance_seconds: seconds })}>${label}<//>`)}</div>
    <//>
    <${Card}>
      <${Form} fields=${[{ name: "to", type: "datetime", label: t("Or go straight to", "或直接调到"), required: true }]}
        submit=${t("Move the clock", "调整时钟")} done=${done} onSubmit=${jump} />
    <//>
  </div>`;
}
