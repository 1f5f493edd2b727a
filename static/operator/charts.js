// A chart of figures over periods, in the page's colours, with its values in a table for screen readers.

import { html, useEffect, useRef } from "kit";
import uPlot from "uplot";

const HEIGHT = 200;
const FONT = "12px sans-serif";
const WHOLE_STEPS = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11].flatMap((power) => [1, 2, 5].map((n) => n * 10 ** power));

function options(element, { labels, lines, show, tick = show, bars, whole, range, least = 1 }) {
  const colour = (name) => () => getComputedStyle(element).getPropertyValue(`--${name}`);
  const axis = { stroke: colour("muted"), font: FONT, ticks: { show: false } };
  const last = labels.length - 1;
  return {
    width: element.clientWidth,
    height: HEIGHT,
    padding: [12, 16, 0, 0],
    cursor: { y: false, drag: { x: false } },
    scales: {
      x: { time: false, range: [-0.5, last + 0.5] },
      y: { range: range ?? ((_, low, high) => [0, Math.max(high ?? 0, least) * 1.1]) },
    },
    axes: [
      { ...axis, size: 28, space: 64, incrs: WHOLE_STEPS, grid: { show: false }, values: (_, ns) => ns.map((n) => labels[n] ?? "") },
      {
        ...axis,
        size: (_, texts) => 14 + 7.5 * Math.max(2, ...(texts ?? []).map((text) => text.length)),
        space: 36,
        ...(whole && { incrs: WHOLE_STEPS }),
        grid: { stroke: colour("line"), width: 1 },
        values: (_, values) => values.map((value) => tick(value)),
      },
    ],
    series: [
      { label: " ", value: (_, n) => labels[n] ?? "" },
      ...lines.map(({ label, tone }, place) => ({
        label,
        stroke: colour(tone),
        value: (_, value) => (value == null ? "" : show(value)),
        ...(bars && place === 0
          ? { fill: () => `${colour(tone)()}66`, width: 0, points: { show: false }, paths: uPlot.paths.bars({ size: [0.72, 40] }) }
          : { width: 2, spanGaps: true, points: { show: last < 62, size: 5, fill: colour(tone) } }),
      })),
    ],
  };
}

/** `lines` are `{label, tone, values}`, with a value or null for each of `labels`. With `bars`, the first is bars. */
export function Chart(props) {
  const { title, labels, lines, show } = props;
  const frame = useRef();
  useEffect(() => {
    const element = frame.current;
    const data = [labels.map((_, n) => n), ...lines.map(({ values }) => values)];
    const plot = new uPlot(options(element, props), data, element);
    const resizing = new ResizeObserver(() => plot.setSize({ width: element.clientWidth, height: HEIGHT }));
    resizing.observe(element);
    return () => {
      resizing.disconnect();
      plot.destroy();
    };
  }, [JSON.stringify([labels, lines])]);
  return html`<div class="chart" ref=${frame} aria-hidden="true"></div>
    <div class="sr-only"><table>
      <caption>${title}</caption>
      <tr><td></td>${lines.map(({ label }) => html`<th scope="col">${label}</th>`)}</tr>
      ${labels.map((label, n) => html`<tr><th scope="row">${label}</th>
        ${lines.map(({ values }) => html`<td>${values[n] == null ? "" : show(values[n])}</td>`)}</tr>`)}
    </table></div>`;
}
