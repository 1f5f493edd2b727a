// One day of a city: a row for each worker or merchant, and the hours across.

import { useLayoutEffect, useRef } from "preact/hooks";
import { html } from "./html.js";
import { STATE_TONES } from "./pieces.js";
import { addDays, instant, showTime, today, useNow } from "./time.js";
import { t } from "./words.js";

const HOUR_MS = 3_600_000;
const USUAL_HOURS = [7, 21];
const ms = (at) => Number(new Date(at));

/** Gives each item the first lane that is free at its start. */
function inLanes(items) {
  const ends = [];
  const placed = items.toSorted((a, b) => ms(a.start) - ms(b.start)).map((item) => {
    const free = ends.findIndex((end) => end <= ms(item.start));
    const lane = free < 0 ? ends.length : free;
    ends[lane] = ms(item.end);
    return { ...item, lane };
  });
  return { placed, lanes: Math.max(1, ends.length) };
}

export function Timeline({ rows, cityId, day = today(cityId) }) {
  const present = useNow(30_000);
  const box = useRef();
  const [midnight, nextMidnight] = [day, addDays(day, 1)].map((one) => ms(instant(one, "00:00", cityId)));
  const isToday = ({ start, end }) => ms(start) < nextMidnight && ms(end) > midnight;
  let [from, until] = USUAL_HOURS.map((hour) => midnight + hour * HOUR_MS);
  for (const item of rows.flatMap(({ items }) => items).filter((one) => !one.shade && isToday(one))) {
    while (from > Math.max(midnight, ms(item.start))) from -= HOUR_MS;
    while (until < Math.min(nextMidnight, ms(item.end))) until += HOUR_MS;
  }
  const hours = Math.round((until - from) / HOUR_MS);
  const share = (at) => Math.min(1, Math.max(0, (ms(at) - from) / (until - from))) * 100;
  const extent = ({ start, end }) => ({ left: `${share(start)}%`, width: `${share(end) - share(start)}%` });
  const showsNow = present > from && present < until;

  useLayoutEffect(() => {
    const { scrollWidth, clientWidth } = box.current;
    box.current.scrollLeft = showsNow ? (scrollWidth * share(present)) / 100 - clientWidth / 2 : 0;
  }, [day]);

  function drawItem(item) {
    const { id, start, end, label, text, tone, state, href, onClick, lane } = item;
    const span = `${showTime(start, cityId)}–${showTime(end, cityId)}`;
    return html`<${href ? "a" : onClick ? "button" : "div"} key=${id} class="timeline-item" href=${href} onClick=${onClick}
      data-tone=${tone ?? STATE_TONES[state] ?? "blue"} style=${{ ...extent(item), "--lane": String(lane) }}
      title=${[span, label, text].filter((part) => typeof part === "string").join(" · ")}>
      <strong class="clip">${label}</strong><small class="clip">${text ?? span}</small>
    <//>`;
  }

  function drawRow({ id, label, text, items }) {
    const shown = items.filter(isToday);
    const { placed, lanes } = inLanes(shown.filter(({ shade }) => !shade));
    return html`<div class="timeline-row" key=${id}>
      <div class="timeline-name"><strong class="clip">${label}</strong>${text && html`<small class="muted clip">${text}</small>`}</div>
      <div class="timeline-track" style=${{ "--lanes": String(lanes) }}>
        ${shown.filter((item) => item.shade && share(item.end) > share(item.start)).map((item) =>
          html`<small class="timeline-shade clip" style=${extent(item)} title=${item.label}>${item.label}</small>`)}
        ${placed.map(drawItem)}
        ${showsNow && html`<i class="timeline-now" style=${{ left: `${share(present)}%` }} />`}
      </div>
    </div>`;
  }

  return html`<div class="timeline" ref=${box} tabindex="0" role="group" aria-label=${t("Timeline", "时间轴")}>
    <div style=${{ "--hours": String(hours) }}>
      <div class="timeline-row timeline-head">
        <div class="timeline-name" />
        <div>${Array.from({ length: hours }, (_, n) => html`<small>${showTime(from + n * HOUR_MS, cityId)}</small>`)}</div>
      </div>
      ${rows.map(drawRow)}
    </div>
  </div>`;
}
