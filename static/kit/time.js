// Time by the server's clock, shown and entered in a city's zone. A day is "2026-12-26".

import { useEffect, useState } from "preact/hooks";
import { cities, city, clockLeadMs } from "./session.js";
import { useSignal } from "./signal.js";
import { locale, t } from "./words.js";

const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const WALL = {
  year: "numeric", month: "2-digit", day: "2-digit", hour: "2-digit", minute: "2-digit", hourCycle: "h23",
};

export const now = () => Date.now() + clockLeadMs.get();

export function useNow(everyMs = 1000) {
  const [, redraw] = useState();
  useSignal(clockLeadMs);
  useEffect(() => {
    const timer = setInterval(() => redraw({}), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return now();
}

/** `where` is a city's id or an IANA zone. Without it, the current city. */
function zoneOf(where) {
  if (where === "UTC" || where?.includes?.("/")) return where;
  return (cities.find(({ id }) => id === where) ?? city())?.timezone ?? "UTC";
}

// Making a format costs as much as using it a hundred times.
const formats = new Map();

function format(language, options) {
  const key = JSON.stringify([language, options]);
  if (!formats.has(key)) formats.set(key, new Intl.DateTimeFormat(language, options));
  return formats.get(key);
}

/** What the city's wall clock shows, as "2026-12-26T14:30". */
export function wallClock(at, where) {
  const parts = format("en", { ...WALL, timeZone: zoneOf(where) }).formatToParts(new Date(at));
  const part = Object.fromEntries(parts.map(({ type, value }) => [type, value]));
  return `${part.year.padStart(4, "0")}-${part.month}-${part.day}T${part.hour}:${part.minute}`;
}

/** A time that the clocks skip comes out an hour later, and one they repeat is its first. */
export function instant(day, time = "00:00", where) {
  const wall = Date.parse(`${day}T${time}Z`);
  const leadAt = (ms) => Date.parse(`${wallClock(ms, where)}Z`) - ms;
  const tries = [wall - DAY_MS, wall + DAY_MS].map((near) => wall - leadAt(near));
  const found = tries.find((ms) => ms + leadAt(ms) === wall) ?? tries[0];
  return new Date(found).toISOString().replace(".000", "");
}

export const dayOf = (at, where) => wallClock(at, where).slice(0, 10);
export const today = (where) => dayOf(now(), where);
export const addDays = (day, n) => new Date(Date.parse(day) + n * DAY_MS).toISOString().slice(0, 10);

export const spellDay = (day, options) =>
  format(locale, { ...options, timeZone: "UTC" }).format(new Date(day));

/** "Today", "Tomorrow" or "Yesterday", if the day is one of them. */
export function nearDay(day, where) {
  const ahead = (Date.parse(day) - Date.parse(today(where))) / DAY_MS;
  return [t("Yesterday", "昨天"), t("Today", "今天"), t("Tomorrow", "明天")][ahead + 1];
}

export function showDay(day, where) {
  const isThisYear = day.slice(0, 4) === today(where).slice(0, 4);
  const rest = isThisYear ? { weekday: "short" } : { year: "numeric" };
  return nearDay(day, where) ?? spellDay(day, { month: "short", day: "numeric", ...rest });
}

export const showTime = (at, where) => (at ? wallClock(at, where).slice(11) : "");
export const showDate = (at, where) => (at ? showDay(dayOf(at, where), where) : "");
export const showDateTime = (at, where) => (at ? `${showDate(at, where)} ${showTime(at, where)}` : "");

export function showSpan(start, end, where) {
  const isOneDay = dayOf(start, where) === dayOf(end, where);
  const until = isOneDay ? `–${showTime(end, where)}` : ` – ${showDateTime(end, where)}`;
  return showDateTime(start, where) + until;
}

export function showMinutes(total) {
  const [hours, minutes] = [Math.floor(Math.round(total) / 60), Math.round(total) % 60];
  const parts = [
    hours > 0 && `${hours} ${t("h", "小时")}`,
    (minutes > 0 || !hours) && `${minutes} ${t("min", "分钟")}`,
  ];
  return parts.filter(Boolean).join(" ");
}

export function showAgo(at) {
  const minutes = Math.round((new Date(at) - now()) / MINUTE_MS);
  if (minutes === 0) return t("just now", "刚刚");
  const [size, unit] = [[1440, "day"], [60, "hour"], [1, "minute"]].find(([n]) => Math.abs(minutes) >= n);
  return new Intl.RelativeTimeFormat(locale).format(Math.round(minutes / size), unit);
}

export function Countdown({ until }) {
  const seconds = Math.max(0, Math.ceil((new Date(until) - useNow()) / 1000));
  if (seconds >= 3600) return showMinutes(seconds / 60);
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}
