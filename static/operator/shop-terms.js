// Words for a merchant's standing and for the terms of its shop.

import { number, showDateTime, showHours, t } from "kit";
import { badgeOf } from "./desk.js";

export const STANDINGS = {
  pending: [t("Awaiting review", "待审核"), "amber"],
  approved: [t("Approved", "已入驻"), "green"],
  rejected: [t("Rejected", "已驳回"), "grey"],
  suspended: [t("Suspended", "已停用"), "red"],
};

export const STATUSES = {
  open: [t("Open", "营业中"), "green"],
  resting: [t("Resting", "休息中"), "blue"],
  closed: [t("Closed", "已打烊"), "grey"],
  maintenance: [t("Maintenance", "维护中"), "amber"],
  terminated: [t("Terminated", "已终止"), "red"],
};

export const StandingBadge = badgeOf(STANDINGS);
export const StatusBadge = badgeOf(STATUSES);

export const CHANNELS = [["pool", t("The pool", "抢单池")], ["direct", t("Direct bookings", "指定预约")]];
export const km = (distance) => `${number(distance)} ${t("km", "公里")}`;
export const until = (at, cityId) => (at ? t(` until ${showDateTime(at, cityId)}`, `，至${showDateTime(at, cityId)}`) : "");

const TERMS = {
  state: (state) => `${t("Set to ", "设为")}${STATUSES[state][0]}`,
  hours: (hours) => `${t("Hours: ", "营业时间：")}${showHours(hours)}`,
  preorder_until: (at) => (at ? t("Pre-orders only", "仅接受预订") + until(at) : t("Same-day visits again", "恢复当天预约")),
  preorder_daily_from: (time) => (time ? t(`Pre-orders only daily from ${time}`, `每天 ${time} 起仅接受预订`) : t("No daily pre-order time", "取消每日仅预订")),
  radius_limit: (limit) => (limit ? t(`Within ${km(limit.km)}`, `范围缩至 ${km(limit.km)}`) + until(limit.until) : t("Full radius", "恢复服务范围")),
  channels: () => t("Channels changed", "调整接单渠道"),
  notice: (notice) => (notice ? `${t("Notice: ", "公告：")}${notice.text ?? notice}` : t("Notice removed", "撤下公告")),
};

export const describeChange = (change) =>
  Object.entries(change).filter(([name]) => name in TERMS).map(([name, value]) => TERMS[name](value)).join(t("; ", "；"));

export const difference = (before, after) =>
  Object.fromEntries(Object.entries(after).filter(([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name])));
