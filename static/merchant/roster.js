// One day of the merchant's workers, on a timeline and as a list.

import {
  Badge, BookingBadge, Button, Card, Empty, Field, Loaded, Row, Timeline, addDays, api, city, count, go, html, instant,
  lazy, session, showDay, showTime, t, today, useEffect, useLiveEvent, useLoad, useRef,
} from "kit";
import { listed, own } from "./business.js";
import { swapWorkers } from "./crew.js";

const Rearrange = lazy(() => import("./rearrange.js"));
const GATHER_MS = 300;

/** The gaps that a day's hours leave. */
function offDuty(onDuty, day) {
  const edges = [instant(day), ...onDuty.flatMap(({ start, end }) => [start, end]), instant(addDays(day, 1))];
  return Array.from({ length: edges.length / 2 }, (_, n) => ({ start: edges[2 * n], end: edges[2 * n + 1] }));
}

function rowOf({ worker_id: id, name, on_duty, leave, jobs }, day) {
  const booked = jobs.filter((job) => !job.is_asked).length;
  return {
    id,
    label: html`<a class="plain" href="#/workers/${id}">${name}</a>`,
    text: booked ? count(booked, "job", "jobs", "单") : on_duty.length ? t("No jobs", "无安排") : t("Day off", "休息"),
    items: [
      ...offDuty(on_duty, day).map((span) => ({ ...span, shade: true, label: leave.length ? "" : t("Off", "休息") })),
      ...leave.map((span) => ({ ...span, shade: true, label: t("On leave", "请假") })),
      ...jobs.map((job) => ({
        ...job,
        id: `${job.booking_id} ${job.is_asked}`,
        href: `#/bookings/${job.booking_id}`,
        label: job.is_asked ? t("Move request", "改期申请") : job.service_name,
        tone: job.is_asked ? "amber" : undefined,
      })),
    ],
  };
}

/** Each job once, with all of its crew. */
function jobsOf(lines) {
  const jobs = new Map();
  for (const { worker_id, name, leave, jobs: theirs } of lines) {
    for (const job of theirs.filter(({ is_asked }) => !is_asked)) {
      const id = job.booking_id;
      if (!jobs.has(id)) jobs.set(id, { ...job, id, worker_ids: [], names: [] });
      const whole = jobs.get(id);
      whole.worker_ids.push(worker_id);
      whole.names.push(name);
      whole.isInLeave ||= leave.some(({ start, end }) => new Date(start) < new Date(job.end) && new Date(job.start) < new Date(end));
    }
  }
  return [...jobs.values()].sort((a, b) => Date.parse(a.start) - Date.parse(b.start));
}

function Job({ job, onSwapped }) {
  const maySwap = ["grabbed", "confirmed"].includes(job.state);
  return html`<${Row}
    title=${html`<a class="plain" href="#/bookings/${job.id}">${showTime(job.start)}–${showTime(job.end)} ${job.service_name}</a>`}
    text=${[listed(job.names), job.district].filter(Boolean).join(" · ")}
    end=${maySwap ? html`<${Button} small icon="swap" onClick=${() => swapWorkers(job).then(onSwapped)}>${t("Swap", "换人")}<//>` : null}>
    <span class="row"><${BookingBadge} state=${job.state} />
      ${maySwap && job.isInLeave && html`<${Badge} tone="red">${t("Worker on leave", "人员已请假")}<//>`}</span>
  <//>`;
}

export default function Roster({ query }) {
  const day = /^\d{4}-\d\d-\d\d$/.test(query.day) && Date.parse(query.day) ? query.day : today();
  const show = (next) => go("/roster", { day: next }, { replace: true });
  const read = useLoad(async () => {
    const lines = await api.all(own("/roster"), { date: day });
    return lines.filter(({ active, jobs }) => active || jobs.length);
  }, [day], { everyMs: 60_000 });
  const timer = useRef();
  useLiveEvent("change", (name) => {
    if (name !== "bookings") return;
    timer.current ??= setTimeout(() => {
      timer.current = undefined;
      read.reload();
    }, GATHER_MS);
  });
  useEffect(() => () => {
    clearTimeout(timer.current);
    timer.current = undefined;
  }, [day]);
  const empty = html`<${Empty} icon="users" title=${t("No workers yet", "还没有服务人员")}>
    <${Button} primary href="#/workers">${t("Add a worker", "添加服务人员")}<//><//>`;
  return html`
    <div class="day-switch">
      <${Button} icon="back" label=${t("The day before", "前一天")} onClick=${() => show(addDays(day, -1))} />
      <${Field} type="date" aria-label=${t("Day", "日期")} value=${day} onChange=${(next) => next >= "1970" && show(next)} />
      <${Button} icon="next" label=${t("The day after", "后一天")} onClick=${() => show(addDays(day, 1))} />
      <${Button} disabled=${day === today()} onClick=${() => show()}>${t("Today", "今天")}<//>
    </div>
    <${Loaded} of=${read} empty=${empty}>${(lines) => {
      const jobs = jobsOf(lines);
      return html`
        <${Card} flush title=${showDay(day)}
          actions=${html`<${Button} small icon="users" href="#/workers">${t("Workers and leave", "人员与请假")}<//>`}>
          <${Timeline} day=${day} rows=${lines.map((line) => rowOf(line, day))} />
        <//>
        <${Card} flush title=${count(jobs.length, "job", "jobs", "单")} actions=${day >= today() && jobs.length > 0 && html`
          <${Rearrange} merchantId=${session.me.id} date=${day} timezone=${city().timezone} onApplied=${read.reload} />`}>
          ${jobs.map((job) => html`<${Job} key=${job.id} job=${job} onSwapped=${read.reload} />`)}
          ${!jobs.length && html`<p class="muted">${t("Nothing is booked on this day.", "这一天还没有安排。")}</p>`}
        <//>`;
    }}<//>`;
}
