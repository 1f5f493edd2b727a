// Leaflet as a module, with its stylesheet.

import "../vendor/leaflet/leaflet.js";
import { addStylesheet } from "./html.js";

await addStylesheet("/static/vendor/leaflet/leaflet.css");

export default globalThis.L;
