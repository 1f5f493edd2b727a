// What a booking may wait for from its merchant, by a deadline: a confirmation, or an answer to a move.

import {
  Badge, Button, Card, Countdown, Icon, Note, api, html, money, openForm, showSpan, t, useNow,
} from "kit";
import { CrewNames } from "./business.js";
import { swapWorkers } from "./crew.js";
import { useSettling } from "./settling.js";

const URGENT_MS = 5 * 60_000;

const deadlineOf = (booking) => Date.parse(booking.state === "grabbed" ? booking.confirm_by : booking.move_request.answer_by);
export const byDeadline = (a, b) => deadlineOf(a) - deadlineOf(b);

export const act = (booking, action, body) => api.post(`/v1/bookings/${booking.id}/${action}`, body);

const REASON = { name: "reason", type: "textarea", label: t("Reason (optional)", "原因（选填）"), maxLength: 2000 };

/** Resolves to the booking once it is released. */
export function release(booking) {
  const isBreach = booking.state === "confirmed";
  const warning = isBreach
    ? t(
      "You have confirmed this booking, so releasing it is a breach and lowers your stars. Swapping the worker is not.",
      "此单已确认，释放将记一次违约并影响星级。换人则不算违约。",
    )
    : t("It is not confirmed yet, so this is no breach.", "此单尚未确认，释放不记违约。");
  return openForm({
    title: t("Release this booking?", "释放此单？"),
    text: html`<${Note} tone=${isBreach ? "red" : "blue"}>
      ${warning} ${t("This booking will not be offered to you again.", "释放后您不能再抢此单。")}<//>`,
    fields: [REASON],
    submit: isBreach ? t("Release and take the breach", "释放并记违约") : t("Release", "释放"),
    danger: true,
    done: t("Released", "已释放"),
    onSubmit: (body) => act(booking, "release", body),
  });
}

export function TimeLeft({ until }) {
  const leftMs = Date.parse(until) - useNow();
  return html`<${Badge} tone=${leftMs < URGENT_MS ? "red" : "amber"}><${Icon} name="clock" size="14" />
    <span role="timer">${leftMs > 0
      ? html`${t("", "剩 ")}<${Countdown} until=${until} />${t(" left", "")}`
      : t("Time is up", "已超时")}</span><//>`;
}

export function Confirming({ booking, onDone }) {
  return html`<div class="answers">
    <${Button} onClick=${() => release(booking).then(onDone)}>${t("Release", "释放")}<//>
    <${Button} onClick=${() => swapWorkers(booking).then(onDone)}>${t("Swap", "换人")}<//>
    <${Button} primary icon="check" done=${t("Confirmed. The worker is being told.", "已确认，正在通知服务人员。")}
      onClick=${() => act(booking, "confirm").then(onDone)}>${t("Confirm", "确认接单")}<//>
  </div>`;
}

export function MoveAnswer({ booking, onDone }) {
  const { start, end, waiting_for: waiting } = booking.move_request;
  const decline = () => openForm({
    title: t("Decline the move?", "拒绝改期？"),
    text: t("The booking keeps its present time.", "预约单将保持原来的时间。"),
    fields: [REASON],
    submit: t("Decline", "拒绝"),
    done: t("Declined", "已拒绝"),
    onSubmit: (body) => act(booking, "decline-move", { ...body, start }),
  }).then(onDone);
  return html`
    <${Note} tone="amber" icon="calendar">
      ${t("Move to ", "希望改到 ")}<strong>${showSpan(start, end)}</strong>${t("?", "")}
      ${waiting.length > 0 && html`<p class="muted small">
        ${t("Not yet answered by ", "尚未答复：")}<${CrewNames} ids=${waiting} />${t(". You may answer for them.", "。您可以代为答复。")}</p>`}
    <//>
    <div class="answers">
      <${Button} onClick=${decline}>${t("Decline", "拒绝")}<//>
      <${Button} primary icon="check" done=${t("Moved", "已改期")}
        onClick=${() => act(booking, "accept-move", { start }).then(onDone)}>${t("Accept the move", "同意改期")}<//>
    </div>`;
}

export function ToAnswer({ booking }) {
  const { id, state, service_name, start, end, price, address, worker_ids } = booking;
  const isGrab = state === "grabbed";
  return html`<div ref=${useSettling()}><${Card} class="to-answer" title=${isGrab ? t("To confirm", "待确认") : t("Move request", "改期申请")}
    actions=${html`<${TimeLeft} until=${isGrab ? booking.confirm_by : booking.move_request.answer_by} />`}>
    <div class="headline"><h3><a href="#/bookings/${id}">${service_name}</a></h3><strong class="price">${money(price)}</strong></div>
    <div class="particulars">
      <span><${Icon} name="clock" size="16" />${showSpan(start, end)}</span>
      ${address.district && html`<span><${Icon} name="pin" size="16" />${address.district}</span>`}
      <span><${Icon} name="user" size="16" /><${CrewNames} ids=${worker_ids} /></span>
    </div>
    ${booking.move_request && html`<${MoveAnswer} booking=${booking} />`}
    ${isGrab && html`<${Confirming} booking=${booking} />`}
  <//></div>`;
}
