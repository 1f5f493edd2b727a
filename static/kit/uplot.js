// uPlot, with its stylesheet.

import { addStylesheet } from "./html.js";

export { default } from "../vendor/uplot/uPlot.esm.js";

await addStylesheet("/static/vendor/uplot/uPlot.min.css");
