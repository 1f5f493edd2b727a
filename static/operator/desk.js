// Small pieces that the dispatch and administration screens share.

import { Badge, go, html, openForm, roleName, t } from "kit";
import { linkTo } from "./links.js";
import { Named, useName } from "./names.js";

export const TwoLines = ({ top, under }) => html`<span class="two-lines"><span>${top}</span><small>${under}</small></span>`;

/** `kinds` has a `[label, tone]` for each value. One that it lacks is shown as it is. */
export const badgeOf = (kinds) => ({ of }) => html`<${Badge} tone=${kinds[of]?.[1]}>${kinds[of]?.[0] ?? of}<//>`;

export const optionsOf = (kinds) => Object.entries(kinds).map(([value, [label]]) => [value, label]);

export const isId = (text) => /^[a-z]+_[\da-f]{24}$/.test(text);

export function Linked({ id, children }) {
  const [href, name] = [linkTo(id), children ?? html`<${Named} id=${id} />`];
  return href ? html`<a href=${href}>${name}</a>` : name;
}

export function Who({ actor: { role, id } }) {
  // Staff who hold a token and no account are known by the name that it was issued to.
  const name = useName(isId(id) && id) ?? (isId(id) || id === role ? null : id);
  if (role === "system") return t("Doorstep", "系统");
  return [roleName(role), name].filter(Boolean).join(" · ");
}

/** A field's `value` and `onChange`, kept in the address so that a search can be shared and gone back to. */
export const filterIn = (path, query) => (name) => ({
  value: query[name],
  onChange: (value) => go(path, { ...query, [name]: value }, { replace: true }),
});

export const reasonField = { name: "reason", type: "textarea", label: t("Reason", "原因"), maxLength: 2000 };

export const askWhy = (form) => openForm({ fields: [reasonField], ...form });

export const timeZones = (...also) =>
  [...new Set([...also, "UTC", ...Intl.supportedValuesOf("timeZone")])].filter(Boolean).sort();

/** Every two-letter code that the browser has a country's name for, with that name. */
export function countries(locale) {
  const names = new Intl.DisplayNames(locale, { type: "region", fallback: "none" });
  const letters = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZ"];
  return letters
    .flatMap((first) => letters.map((second) => first + second))
    .filter((code) => names.of(code) && new Intl.Locale(`und-${code}`).region === code)
    .map((code) => [code, names.of(code)])
    .sort((a, b) => a[1].localeCompare(b[1], locale));
}
