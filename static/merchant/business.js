// What most screens need of the merchant: its record, its shop, its workers and the services.

import { api, session, setCity, signal, t, useSignal } from "kit";

export const merchant = signal(null);
export const shop = signal(null);
export const workers = signal([]);
export const services = signal(new Map());

/** The address of something that belongs to the merchant who is signed in. */
export const own = (rest = "") => `/v1/merchants/${session.me.id}${rest}`;

/** A suspended merchant still has its work and its money to look after. */
export const isAdmitted = () => ["approved", "suspended"].includes(merchant.get().state);

/** Answers and the socket's news may cross, so an older version never replaces a newer. */
function keepNewest(held, next) {
  const isSame = (key) => held.get()?.[key] === next[key];
  if (!(isSame("id") && isSame("merchant_id") && next.version < held.get().version)) held.set(next);
}

export const takeShop = (next) => keepNewest(shop, next);
export const loadShop = async () => takeShop(await api.get(own("/shop")));
export const loadWorkers = async () => workers.set(await api.all(own("/workers")));
export const changeMerchant = async (change) => keepNewest(merchant, await api.put(own(), change));

async function loadServices() {
  const known = new Map((await api.all("/v1/services")).map((one) => [one.id, one]));
  // One that is off sale is not listed, but may still be in the pool or among a worker's skills.
  const unlisted = merchant.get().service_ids.filter((id) => !known.has(id));
  for (const one of await Promise.all(unlisted.map((id) => api.get(`/v1/services/${id}`)))) known.set(one.id, one);
  services.set(known);
}

export async function loadBusiness() {
  keepNewest(merchant, await api.get(own()));
  if (isAdmitted()) await Promise.all([loadShop(), loadWorkers(), loadServices()]);
  // This also redraws the shell, which shows other screens once an application is approved.
  setCity(merchant.get().city_id);
}

export const listed = (words) => words.join(t(", ", "、"));
export const serviceName = (id) => services.get().get(id)?.name ?? t("Service", "服务");

export function CrewNames({ ids }) {
  const all = useSignal(workers);
  return listed(ids.map((id) => all.find((one) => one.id === id)?.name ?? t("A new worker", "新加入的人员")));
}
