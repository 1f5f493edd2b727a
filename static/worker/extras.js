// More work, proposed at the door, which counts once the customer approves it.

import {
  Badge, Button, Card, Problem, Row, api, html, money, openForm, reachable, showMinutes, t, useLiveEvent, useLoad,
} from "kit";

const STATES = {
  proposed: ["amber", t("Waiting for the customer", "待客户确认")],
  approved: ["green", t("Approved", "已同意")],
  declined: ["grey", t("Declined", "已拒绝")],
  lapsed: ["grey", t("Not answered", "未确认")],
};

export function Extras({ id, isUnderWay }) {
  const path = `/v1/bookings/${id}/extras`;
  const extras = useLoad(() => api.all(path), [path]);
  useLiveEvent("notice", extras.reload);
  const propose = () => void openForm({
    title: t("Propose an extra", "申请加项"),
    text: t("Wait for the customer to approve it in their app before you begin.", "请等客户在手机上同意后再开始。"),
    fields: [
      { name: "description", label: t("What is it?", "加项内容"), required: true, maxLength: 100 },
      { name: "amount", type: "money", label: t("Price", "费用"), required: true, half: true },
      { name: "minutes", type: "number", label: t("More minutes", "增加时长（分钟）"), min: 0, max: 720, half: true },
    ],
    submit: t("Ask the customer", "发给客户确认"),
    onSubmit: (body) => api.post(path, body).then(extras.reload),
  });
  if (!isUnderWay && !extras.data?.length) return null;
  const add = html`<${Button} small icon="plus" onClick=${propose}>${t("Propose an extra", "申请加项")}<//>`;
  return html`<${Card} flush title=${t("Extras", "加项")} actions=${isUnderWay && add}>
    ${reachable.get()
      ? html`<${Problem} error=${extras.error} retry=${extras.reload} />`
      : html`<p class="muted">${t("Extras need signal.", "加项需要联网。")}</p>`}
    ${extras.data?.length === 0 && html`<p class="muted">${t("None so far.", "暂无加项。")}</p>`}
    ${extras.data?.map(({ id: key, description, amount, minutes, state }) => {
      const [tone, name] = STATES[state === "proposed" && !isUnderWay ? "lapsed" : state];
      return html`<${Row} key=${key} title=${description} end=${html`<${Badge} tone=${tone}>${name}<//>`}
        text=${money(amount) + (minutes ? ` · ${showMinutes(minutes)}` : "")} />`;
    })}
  <//>`;
}
