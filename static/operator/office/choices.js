// Fields by which a form names things of the catalogue, and says what it is about to do.

import { Field, Note, api, html, t, useList, useState } from "kit";
import { useName } from "../names.js";

export async function loadChoices() {
  const [services, categories] = await Promise.all([api.all("/v1/services"), api.all("/v1/categories")]);
  return { services, categories };
}

/** A field that takes a new category as well as one in use. The form needs `KnownCategories` in it. */
export const categoryField = {
  name: "category", label: t("Category", "分类"), required: true, half: true, maxLength: 200, list: "categories", autocomplete: "off",
};

export const KnownCategories = ({ names }) => html`<datalist id="categories">${names.map((name) => html`<option value=${name} />`)}</datalist>`;

/** The categories to choose from, with one that is `held` although nothing is in it now. */
export const categoryOptions = (categories, held) => [...new Set([...categories.map(({ name }) => name), held])];

/** For an input that is only an aid: Enter in it must not send the form around it. */
export const ignoreEnter = (event) => event.key === "Enter" && event.preventDefault();

export function ProductPicker({ value, onChange, required }) {
  const [q, setQ] = useState();
  const { items } = useList("/v1/products", { q: q?.trim() || undefined });
  const name = useName(value);
  const held = value && !items.some(({ id }) => id === value) && [value, name ?? "…"];
  return html`<div class="side-by-side">
    <${Field} type="select" aria-label=${t("Product", "商品")} required=${required} options=${[held, ...items]} value=${value} onChange=${onChange} />
    <${Field} type="search" placeholder=${t("Narrow by name", "按名称筛选")} maxLength="200" value=${q} onChange=${setQ} onKeyDown=${ignoreEnter} />
  </div>`;
}

/** The fields that name one category, service or product. `target` says which. */
export function targetFields({ services, categories }, { target, category }) {
  const chosen = { type: "select", required: true };
  return [
    target === "category" && {
      ...chosen, name: "category", label: t("Category", "分类"), options: categoryOptions(categories, category),
      hint: category && !categories.some(({ name }) => name === category) && t("No service or product is in this category yet.", "该分类下还没有服务或商品。"),
    },
    target === "service" && { ...chosen, name: "service_id", label: t("Service", "服务"), options: services },
    target === "product" && { name: "product_id", label: t("Product", "商品"), type: ProductPicker, required: true },
  ];
}

export const TARGETS = [
  ["category", t("A category", "某个分类")],
  ["service", t("A service", "某项服务")],
  ["product", t("A product", "某件商品")],
];

const Said = ({ text, tone }) => html`<div role="status"><${Note} tone=${tone}>${text}<//></div>`;

/** A line among a form's fields that follows what is typed. */
export const said = (text, tone = "blue") => text && { name: "said", type: Said, text, tone };

export const reasonField = { name: "reason", label: t("Reason", "原因"), required: true, maxLength: 500 };
