// The words and tones of the books' states.

import { t } from "kit";

export const REFUND_STATES = {
  failed: [t("Failed, still owed", "失败待处理"), "red"],
  pending: [t("On its way", "退款中"), "blue"],
  succeeded: [t("Refunded", "已退款"), "green"],
  paid_otherwise: [t("Paid another way", "已另行支付"), "green"],
};

export const REFUND_KINDS = {
  partial: t("Refund", "普通退款"),
  goodwill: t("Goodwill", "平台补偿"),
  unwind: t("Sale unwound", "整单撤销"),
  stray: t("Surplus payment", "多付退回"),
};

export const COMPLAINT_STATES = {
  open: [t("Open", "待处理"), "amber"],
  upheld: [t("Upheld", "投诉成立"), "rose"],
  dismissed: [t("Dismissed", "已驳回"), "grey"],
};

export const PAYMENT_STATES = {
  pending: [t("Pending", "待支付"), "amber"],
  paid: [t("Paid", "已支付"), "green"],
  failed: [t("Failed", "支付失败"), "grey"],
};

export const SETTLEMENT_STATES = {
  pending: [t("Not yet settled", "待结算"), "blue"],
  held: [t("Held", "暂缓结算"), "amber"],
  settled: [t("Settled", "已结算"), "green"],
};
