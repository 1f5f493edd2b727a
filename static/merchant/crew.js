// Choosing who goes, with what keeps each of the others from going.

import { Badge, Form, Loaded, Note, api, count, html, obstacleName, openDialog, showSpan, t, toast, useLoad } from "kit";
import { own } from "./business.js";

async function readCandidates(bookingId) {
  const ask = (after) => api.get(own("/candidates"), { booking_id: bookingId, limit: 1000, after });
  let page = await ask();
  const items = [...page.items];
  while (page.next) items.push(...(page = await ask(page.next)).items);
  const active = items.filter(({ obstacle }) => obstacle !== "inactive");
  return { crew: page.crew, people: active.toSorted((a, b) => Boolean(a.obstacle) - Boolean(b.obstacle)) };
}

function People({ people, crew, present, value = [], onChange }) {
  function flip(id) {
    if (crew === 1) onChange([id]);
    else onChange(value.includes(id) ? value.filter((other) => other !== id) : [...value, id]);
  }
  return html`<div class="people">${people.map(({ worker_id: id, name, obstacle }) => html`<label key=${id}>
    <input type=${crew === 1 ? "radio" : "checkbox"} name="crew" checked=${value.includes(id)}
      disabled=${Boolean(obstacle) && !value.includes(id)} onChange=${() => flip(id)} />
    <span class="clip">${name}</span>
    ${present.includes(id) && html`<${Badge} tone="blue">${t("Going now", "当前人员")}<//>`}
    ${obstacle ? html`<${Badge}>${obstacleName(obstacle)}<//>`
      : !present.includes(id) && html`<${Badge} tone="green">${t("Free", "空闲")}<//>`}
  </label>`)}</div>`;
}

function CrewForm({ bookingId, present, submit, send, close }) {
  const found = useLoad(() => readCandidates(bookingId), [bookingId]);
  return html`<${Loaded} of=${found}>${({ crew, people }) => {
    const free = people.filter(({ obstacle }) => !obstacle).map((one) => one.worker_id);
    const needed = count(crew, "worker", "workers", "人");
    const field = { name: "ids", type: People, people, crew, present, label: t(`This job takes ${needed}`, `此单需要 ${needed}`) };
    async function onSubmit({ ids = [] }) {
      if (ids.length !== crew) throw { detail: t(`Choose ${needed}.`, `请选择 ${needed}。`) };
      try {
        close(await send(ids));
      } catch (error) {
        if (error.code === "no_free_worker") found.reload();
        throw error;
      }
    }
    return html`
      ${free.length < crew && html`<${Note} tone="amber">${t("Too few of your workers are free then.", "该时段空闲的服务人员不足。")}<//>`}
      <${Form} fields=${[field]} submit=${submit} onSubmit=${onSubmit} onCancel=${() => close()}
        values=${{ ids: present.length ? present.filter((id) => free.includes(id)) : free.slice(0, crew) }} />`;
  }}<//>`;
}

/** Resolves to what `send(workerIds)` gave, or to undefined if nobody was chosen. */
export function chooseCrew({ title, name, start, end, present = [], ...form }) {
  return openDialog({ title }, (close) => html`
    <p class="muted">${name} · ${showSpan(start, end)}</p>
    <${CrewForm} ...${form} present=${present} close=${close} />`);
}

export async function swapWorkers({ id, service_name: name, start, end, worker_ids: present }) {
  const after = await chooseCrew({
    title: t("Swap workers", "换人"), submit: t("Send them", "确认换人"), bookingId: id, name, start, end, present,
    send: (ids) => api.post(`/v1/bookings/${id}/reassign`, { worker_ids: ids }),
  });
  if (after?.worker_ids.some((one) => !present.includes(one))) toast(t("Swapped", "已换人"));
  return after;
}
