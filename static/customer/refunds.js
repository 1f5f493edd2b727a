// Money that has come back, or is on its way.

import { Badge, Card, Row, html, money, showDateTime, t } from "kit";

const STATES = {
  pending: ["amber", t("On its way", "退款中")],
  succeeded: ["green", t("Refunded", "已退款")],
  paid_otherwise: ["green", t("Paid another way", "已另行退还")],
  failed: ["red", t("Delayed: still owed to you", "退款延迟，平台将另行退还")],
};

export function Refunds({ refunds }) {
  return refunds.length > 0 && html`<${Card} flush title=${t("Refunds", "退款")}>
    ${refunds.map(({ id, amount, state, created_at }) => html`<${Row} key=${id} title=${money(amount)}
      text=${showDateTime(created_at)} end=${html`<${Badge} tone=${STATES[state][0]}>${STATES[state][1]}<//>`} />`)}
  <//>`;
}
