// The mall's products, vouchers and memberships.

import { Badge, Button, Field, api, count, go, html, may, money, number, t, useList, useLoad } from "kit";
import { Listing, joined, narrow, twoLines } from "../office/lists.js";
import { Thumb } from "./pictures.js";
import { KINDS, editProduct } from "./product-forms.js";
import { SaleBadge } from "./service-form.js";

function priceRange({ skus }) {
  const prices = skus.map(({ price }) => price);
  return [...new Set([Math.min(...prices), Math.max(...prices)])].map(money).join(" – ");
}

function stockOf({ skus }) {
  const out = skus.filter((sku) => sku.on_sale && !sku.available).length;
  const words = out === skus.length ? t("Sold out", "已售罄") : t(`${out} sold out`, `${out} 个规格售罄`);
  return html`${out > 0 && html`<${Badge} tone="amber">${words}<//> `}${number(skus.reduce((sum, sku) => sum + sku.available, 0))}`;
}

const COLUMNS = [
  {
    label: t("Product", "商品"),
    cell: (product) => html`<span class="with-thumb">
      <${Thumb} path=${product.pictures[0]} /><span>${twoLines(product.name, product.category)}</span>
    </span>`,
  },
  { label: t("Kind", "类型"), cell: ({ skus }) => joined(...new Set(skus.map(({ kind }) => KINDS[kind])), count(skus.length, "SKU", "SKUs", "个规格")) },
  { label: t("State", "状态"), cell: (product) => html`<${SaleBadge} of=${product} />` },
  { label: t("In stock", "可售库存"), end: true, cell: stockOf },
  { label: t("Price", "价格"), end: true, cell: priceRange },
];

export default function Products({ query }) {
  const q = query.q?.trim() || undefined;
  const products = useList("/v1/products", { q, category: query.category });
  const { data: categories = [] } = useLoad(() => api.all("/v1/categories"), []);
  const add = () => editProduct().then((made) => made && go(`/products/${made.id}`));
  return html`
    <div class="office-bar">
      <div class="filters">
        <${Field} type="search" placeholder=${t("Search by name", "按名称搜索")} maxLength="200" value=${query.q}
          onChange=${(text) => narrow(query, { q: text })} />
        <${Field} type="select" placeholder=${t("Every category", "所有分类")} value=${query.category}
          options=${categories.filter((one) => one.products).map(({ name }) => name)} onChange=${(category) => narrow(query, { category })} />
      </div>
      ${may("admin") && html`<${Button} primary icon="plus" onClick=${add}>${t("New product", "新建商品")}<//>`}
    </div>
    <${Listing} of=${products} columns=${COLUMNS} href=${({ id }) => `#/products/${id}`} icon="box"
      empty=${q || query.category ? t("No product matches", "没有符合条件的商品") : t("No products yet", "还没有商品")} />`;
}
