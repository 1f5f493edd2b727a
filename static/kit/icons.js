// Line icons on a 24-unit square, each one path.

import { html } from "./html.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;
const frame = (x, y, w, h) =>
  `M${x + 2} ${y}h${w - 4}q2 0 2 2v${h - 4}q0 2-2 2h${4 - w}q-2 0-2-2v${4 - h}q0-2 2-2`;
const FACE = ring(12, 12, 9);
const SPEAKER = "M4 9.5v5h3.5l4.5 4v-13l-4.5 4z";

const PATHS = {
  alert: "M12 4l9 16H3zM12 10v4.5M12 17.3v.1",
  back: "M14.5 5l-7 7 7 7",
  bag: "M5.5 8h13l1 12h-15zM9 11V7a3 3 0 0 1 6 0v4",
  bell: "M4.5 17.5h15L18 15v-5a6 6 0 0 0-12 0v5zM10 20.5h4",
  bolt: "M13.5 3L5 13.5h6L10.5 21 19 10.5h-6z",
  box: "M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9",
  calendar: `${frame(4, 5, 16, 15)}M4 10h16M8.5 3v4M15.5 3v4`,
  camera: `${frame(3, 7, 18, 13)}M8 7l1.5-3h5L16 7${ring(12, 13.5, 3)}`,
  card: `${frame(3, 5, 18, 14)}M3 10h18M7 15h3`,
  cart: `M3 4h2.5L8 15.5h10l2.5-8H6.5${ring(9, 19.5, 1)}${ring(17, 19.5, 1)}`,
  chart: "M4 4v16h16M9 16v-4M13.5 16V7M18 16v-6",
  check: "M5 12.5l4.5 4.5L19 7.5",
  clock: `${FACE}M12 7v5l3.5 2`,
  close: "M6 6l12 12M18 6L6 18",
  copy: `${frame(8, 8, 12, 12)}M4 15V6q0-2 2-2h9`,
  door: "M7 17.5V9a5 5 0 0 1 10 0v8.5zM4 21h16M14 12v.1",
  down: "M6 9.5l6 6 6-6",
  download: "M12 4v11M7.5 11l4.5 4.5 4.5-4.5M5 20h14",
  edit: "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
  file: "M6 3h8l5 5v13H6zM13.5 3v5.5H19M9.5 13h6M9.5 17h4",
  gear: `M4 7h8M17 7h3M4 17h3M12 17h8${ring(14.5, 7, 2.5)}${ring(9.5, 17, 2.5)}`,
  gift: "M4 8h16v4H4zM5.5 12v8h13v-8M12 8v12M12 8C11 2 5 4 8 8M12 8c1-6 7-4 4 0",
  globe: `${FACE}M3 12h18M12 3c-5 5-5 13 0 18M12 3c5 5 5 13 0 18`,
  home: "M4 11l8-7 8 7v9h-5.5v-4a2.5 2.5 0 0 0-5 0v4H4z",
  inbox: "M3.5 13L6 5h12l2.5 8v6h-17zM3.5 13h5l1 2.5h5l1-2.5h5",
  info: `${FACE}M12 11v5.5M12 7.8v.1`,
  key: `${ring(8, 16, 4)}M11 13l9-9M16.5 7.5l3 3`,
  list: "M9 6h11M9 12h11M9 18h11M4.5 6v.1M4.5 12v.1M4.5 18v.1",
  map: "M3 6.5L9 4l6 2.5L21 4v13.5L15 20l-6-2.5L3 20zM9 4v13.5M15 6.5V20",
  menu: "M4 7h16M4 12h16M4 17h16",
  minus: "M5 12h14",
  more: `${ring(5, 12, 1)}${ring(12, 12, 1)}${ring(19, 12, 1)}`,
  mute: `${SPEAKER}M16 9.5l5 5M21 9.5l-5 5`,
  next: "M9.5 5l7 7-7 7",
  offline: "M3 9.5q9-7.5 18 0M6.5 13.5q5.5-4.5 11 0M12 18v.1M5 4l14 16",
  out: "M10 4H5v16h5M10 12h10M16 8l4 4-4 4",
  phone: "M5 4h4l1.5 4.5-2 1.5q1.8 3.7 5.5 5.5l1.5-2L20 15v4q0 1-1.5 1C11 19.5 4.5 13 4 5.5Q4 4 5 4",
  pin: `M12 21q-7-6.5-7-11a7 7 0 0 1 14 0q0 4.5-7 11${ring(12, 10, 2.5)}`,
  play: "M7.5 5l11 7-11 7z",
  plus: "M5 12h14M12 5v14",
  refresh: "M19.5 14a7.7 7.7 0 1 1-.6-5.5M19.5 4v5h-5",
  search: `${ring(10.5, 10.5, 6.5)}M15.5 15.5L20 20`,
  shield: "M12 3l7.5 3v6q0 6-7.5 9-7.5-3-7.5-9V6zM9 12l2 2 4-4",
  shop: "M3.5 10l2-6h13l2 6q-2.8 3-5.7 0-2.8 3-5.6 0-2.9 3-5.7 0M5 12v8h14v-8M10 20v-4.5h4V20",
  sound: `${SPEAKER}M15.5 9q2.5 3 0 6M18 6q5 6 0 12`,
  sparkle: "M11 5q1 7 8 8-7 1-8 8-1-7-8-8 7-1 8-8M19 3v4M17 5h4",
  star: "M12 3.5l2.6 5.6 6.1.7-4.5 4.2 1.2 6-5.4-3-5.4 3 1.2-6-4.5-4.2 6.1-.7z",
  swap: "M4 8h15M15.5 4.5L19 8l-3.5 3.5M20 16H5M8.5 12.5L5 16l3.5 3.5",
  tag: "M4 4h8l9 9-8 8-9-9zM8.5 8.5v.1",
  trash: "M4 7h16M9.5 7V4h5v3M6 7l1 13h10l1-13M10 11v5M14 11v5",
  truck: `M5 17H3V6h11v11H9M14 9.5h4l3 4V17h-2${ring(7, 17.5, 2)}${ring(17, 17.5, 2)}`,
  up: "M6 14.5l6-6 6 6",
  upload: "M12 16V5M7.5 9L12 4.5 16.5 9M5 20h14",
  user: `${ring(12, 8, 4)}M4.5 20.5q1-5.5 7.5-5.5t7.5 5.5`,
  users: `${ring(9, 8.5, 3.5)}M2.5 20q.8-5 6.5-5t6.5 5M16 5.3a3.5 3.5 0 0 1 0 6.4M18 15.3q3 1 3.5 4.7`,
  wallet: `${frame(3, 7, 18, 13)}M5 7l11-3.5V7M16.5 13.5v.1`,
};

export function Icon({ name, size = 20 }) {
  return html`<svg class="icon" viewBox="0 0 24 24" width=${size} height=${size} aria-hidden="true">
    <path d=${PATHS[name] ?? FACE} />
  </svg>`;
}
