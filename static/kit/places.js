// Choosing a place, and getting to one. Nothing here needs map tiles.

import { useState } from "preact/hooks";
import { Button } from "./actions.js";
import { html } from "./html.js";
import { about } from "./session.js";
import { number, t } from "./words.js";

const EARTH_RADIUS_KM = 6371;
const radians = (degrees) => (degrees * Math.PI) / 180;
const rounded = (degrees) => Number(degrees.toFixed(6));

export function distanceKm(a, b) {
  const north = Math.sin(radians(b.lat - a.lat) / 2) ** 2;
  const east = Math.cos(radians(a.lat)) * Math.cos(radians(b.lat)) * Math.sin(radians(b.lng - a.lng) / 2) ** 2;
  return 2 * EARTH_RADIUS_KM * Math.asin(Math.min(1, Math.sqrt(north + east)));
}

// Devices speak WGS-84. Chinese maps, and so an installation there, use GCJ-02, about 500 m away.
const isInChina = () => about.phone_region === "CN";

async function devicePosition() {
  const refused = t("This device did not give its position. Enter it below.", "无法获取设备位置，请手动填写。");
  const { coords } = await new Promise((resolve, reject) => navigator.geolocation.getCurrentPosition(
    resolve, () => reject(new Error(refused)), { enableHighAccuracy: true, timeout: 10_000 },
  ));
  let point = [coords.longitude, coords.latitude];
  if (isInChina()) {
    const { default: gcoord } = await import("../vendor/gcoord/index.mjs");
    point = gcoord.transform(point, gcoord.WGS84, gcoord.GCJ02);
  }
  return { lat: rounded(point[1]), lng: rounded(point[0]) };
}

/** `near` is a place to offer, and to measure from, such as the middle of the city. */
export function LocationPicker({ value, onChange, near, required }) {
  const [draft, setDraft] = useState({ lat: "", lng: "" });
  const isTyped = (key) => draft[key] !== "" && Number(draft[key]) === value?.[key];
  const text = (key) => (!value || isTyped(key) ? draft[key] : String(value[key]));
  function type(change) {
    const next = { lat: text("lat"), lng: text("lng"), ...change };
    setDraft(next);
    onChange(next.lat && next.lng ? { lat: Number(next.lat), lng: Number(next.lng) } : undefined);
  }
  function paste(event) {
    const [, first, second] = event.clipboardData.getData("text").match(/(-?\d+\.\d+)[,，\s]+(-?\d+\.\d+)/) ?? [];
    if (!first) return;
    event.preventDefault();
    // Chinese maps give the longitude first.
    type(Math.abs(first) > 90 ? { lat: second, lng: first } : { lat: first, lng: second });
  }
  const input = (key, label, most) => html`<label class="field"><small class="muted">${label}</small>
    <input type="number" step="any" min=${-most} max=${most} value=${text(key)} onPaste=${paste}
      required=${required || Boolean(draft.lat || draft.lng)} onInput=${({ target }) => type({ [key]: target.value })} />
  </label>`;
  const km = near && value && number(Math.round(distanceKm(near, value) * 10) / 10);
  return html`<div class="location">
    <div class="row">
      <${Button} small icon="pin" onClick=${async () => onChange(await devicePosition())}>${t("Use my position", "使用当前位置")}<//>
      ${near && html`<${Button} small quiet onClick=${() => onChange({ lat: rounded(near.lat), lng: rounded(near.lng) })}>
        ${t("Use the centre", "使用中心位置")}<//>`}
      ${km && html`<small class="muted">${t(`${km} km from the centre`, `距中心 ${km} 公里`)}</small>`}
    </div>
    ${input("lat", t("Latitude", "纬度"), 90)}${input("lng", t("Longitude", "经度"), 180)}
  </div>`;
}

export function mapLink({ lat, lng }, name) {
  if (!isInChina()) return `https://www.openstreetmap.org/?mlat=${lat}&mlon=${lng}#map=17/${lat}/${lng}`;
  return `https://uri.amap.com/marker?${new URLSearchParams({ position: `${lng},${lat}`, name: name ?? "" })}`;
}

export function Reach({ location, text, phone }) {
  return html`<div class="reach">
    ${location && html`<${Button} icon="map" href=${mapLink(location, text)} target="_blank" rel="noreferrer">${t("Map", "导航")}<//>`}
    ${phone && html`<${Button} icon="phone" href="tel:${phone.replace(/[^\d+]/g, "")}">${t("Call", "打电话")}<//>`}
  </div>`;
}
