// What stands in for content that is on its way, absent or out of reach.

import { Button } from "./actions.js";
import { html } from "./html.js";
import { Icon } from "./icons.js";
import { useLoad } from "./loading.js";
import { explain } from "./refusals.js";
import { t } from "./words.js";

export const Loading = () =>
  html`<div class="loading" role="status" aria-label=${t("Loading", "加载中")}><i /><i /><i /></div>`;

export function Empty({ icon = "inbox", title, text, children }) {
  return html`<div class="empty">
    <span class="arch"><${Icon} name=${icon} size="26" /></span>
    ${title && html`<p><strong>${title}</strong></p>`}
    ${text && html`<p class="muted">${text}</p>`}
    ${children}
  </div>`;
}

export function Note({ tone = "blue", icon, children, ...rest }) {
  const name = icon ?? { red: "alert", amber: "alert", green: "check" }[tone] ?? "info";
  return html`<div class="note" data-tone=${tone} ...${rest}><${Icon} name=${name} /><div>${children}</div></div>`;
}

export function Problem({ error, retry }) {
  if (!error) return null;
  return html`<${Note} tone="red" role="alert" icon=${error.code === "unavailable" ? "offline" : "alert"}>
    <div class="spread">
      <span>${explain(error)}</span>
      ${retry && html`<${Button} small onClick=${() => retry()}>${t("Try again", "重试")}<//>`}
    </div>
  <//>`;
}

/** Draws its child, a function, with the data of a `useLoad`, `useList` or `useLive`. */
export function Loaded({ of: { data, error, reload, more }, empty, children }) {
  const problem = html`<${Problem} error=${error} retry=${reload} />`;
  if (data === undefined) return error ? problem : html`<${Loading} />`;
  const nothing = typeof empty === "string" ? html`<${Empty} title=${empty} />` : empty;
  return html`
    ${problem}
    ${nothing && data?.length === 0 && !more ? nothing : children(data)}
    ${more && html`<div class="more"><${Button} onClick=${more}>${t("Show more", "加载更多")}<//></div>`}
  `;
}

/** A component whose module is fetched when it is first drawn. */
export function lazy(load) {
  let Fetched;
  return (props) => {
    const module = useLoad(!Fetched && load, []);
    Fetched ??= module.data?.default;
    if (Fetched) return html`<${Fetched} ...${props} />`;
    if (!module.error) return html`<${Loading} />`;
    // A browser remembers a failed import until the page is loaded again.
    return html`<${Problem} error=${{ code: "unavailable" }} retry=${() => location.reload()} />`;
  };
}
