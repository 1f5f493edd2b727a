// The city that the console is showing, and what there is in it.

import { api, city, useLoad } from "kit";

/** Undefined while the installation has no city. A screen is drawn afresh when it changes. */
export const useCity = city;

export const useMerchants = (options) =>
  useLoad(async () => (city() ? api.all("/v1/merchants", { city_id: city().id }) : []), [city()?.id], options);

export const useServices = () => useLoad(() => api.all("/v1/services"), []);

/** A city has no place of its own, so its merchants stand in for it. */
export function centreOf(merchants) {
  if (!merchants?.length) return undefined;
  const mean = (axis) => merchants.reduce((sum, { location }) => sum + location[axis], 0) / merchants.length;
  return { lat: mean("lat"), lng: mean("lng") };
}
