// The mall's front page, what is recommended to this customer, and the search of all products.

import {
  Badge, Button, Card, Empty, Field, Loaded, Row, go, html, language, money, now, t, useEffect, useList, useLoad, useState,
} from "kit";
import { From, Picture } from "./looks.js";
import { useAllOwn } from "./own.js";
import { ServiceTiles } from "./services.js";

const TYPING_PAUSE_MS = 250;
const RECOMMENDATIONS_SHOWN = 3;
const SERVICES_SHOWN = 4;

function ProductTile({ product: { id, name, category, pictures, skus } }) {
  const sold = skus.filter(({ on_sale }) => on_sale);
  const prices = (sold.length ? sold : skus).map(({ price }) => price);
  const lowest = Math.min(...prices);
  return html`<a class="card tile product" href="#/products/${id}">
    <${Picture} src=${pictures[0] ?? skus[0].pictures[0]} kind=${skus[0].kind} category=${category} />
    <strong>${name}</strong>
    <span class="spread">
      ${Math.max(...prices) > lowest ? html`<${From} price=${lowest} />` : html`<span class="price">${money(lowest)}</span>`}
      ${!sold.some(({ available }) => available > 0) && html`<${Badge}>${t("Sold out", "已售罄")}<//>`}
    </span>
  </a>`;
}

const ProductTiles = ({ products }) =>
  html`<div class="tiles">${products.map((product) => html`<${ProductTile} key=${product.id} product=${product} />`)}</div>`;

function Recommended() {
  const fresh = useAllOwn("recommendations").data?.filter(({ expires_at }) => Date.parse(expires_at) > now())
    .sort((a, b) => b.created_at.localeCompare(a.created_at)).slice(0, RECOMMENDATIONS_SHOWN);
  const target = ({ product_id, service_id, category }) => {
    if (product_id) return `#/products/${product_id}`;
    if (service_id) return `#/services/${service_id}`;
    return category ? `#/mall?${new URLSearchParams({ category })}` : "#/coupons";
  };
  return fresh?.length > 0 && html`
    <h2 class="section">${t("For you", "为您推荐")}</h2>
    <${Card} flush data-tone="rose">${fresh.map((one) => html`<${Row} key=${one.id} icon="gift" href=${target(one)}
      title=${(language === "zh" && one.text_zh) || one.text}
      end=${one.coupon_id && html`<${Badge} tone="rose">${t("Coupon", "有优惠券")}<//>`} />`)}<//>`;
}

function Front({ front }) {
  const empty = html`<${Empty} icon="bag" title=${t("Nothing is on sale yet", "暂无在售商品")} />`;
  return html`<${Recommended} /><${Loaded} of=${front}>${({ products, services }) => html`
    <h2 class="section">${t("Popular", "热门商品")}</h2>
    ${products.length ? html`<${ProductTiles} products=${products} />` : empty}
    <${Button} href="#/mall?all=1">${t("All products", "全部商品")}<//>
    ${services.length > 0 && html`
      <h2 class="section">${t("Most booked", "热门服务")}</h2>
      <${ServiceTiles} services=${services.slice(0, SERVICES_SHOWN)} />`}`}<//>`;
}

/** A recommendation may name a category of services, so those are searched too. */
function Found({ q, category }) {
  const products = useList("/v1/products", { q, category });
  const fits = (service) => (q || category) && [undefined, service.category].includes(category)
    && service.name.toLowerCase().includes(q?.toLowerCase() ?? "");
  const services = useLoad("/v1/services", { limit: 1000 }).data?.items.filter(fits) ?? [];
  const empty = html`<${Empty} icon="search" title=${t("Nothing found", "没有找到相关商品")} text=${t("Try another word.", "换个关键词试试。")} />`;
  return html`
    <${Loaded} of=${products} empty=${!services.length && empty}>${(found) => found.length > 0 && html`<${ProductTiles} products=${found} />`}<//>
    ${services.length > 0 && html`<h2 class="section">${t("Services", "服务")}</h2><${ServiceTiles} services=${services} />`}
  `;
}

export default function Mall({ query: { q, category, all } }) {
  const front = useLoad("/v1/front-page");
  const [typed, setTyped] = useState(q);
  const search = (change) => go("/mall", { q, category, ...change }, { replace: true });
  useEffect(() => {
    const wanted = typed?.trim() || undefined;
    if (wanted === q) return;
    const timer = setTimeout(() => search({ q: wanted }), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const categories = [...new Set([...(front.data?.products.map((one) => one.category) ?? []), category])].filter(Boolean);
  return html`
    <${Field} type="search" placeholder=${t("Search the mall", "搜索商品")} maxLength="200" value=${typed} onChange=${setTyped} />
    ${categories.length > 1 && html`<div class="categories"><${Field} type="choice" value=${category ?? ""}
      options=${[["", t("All", "全部")], ...categories]} onChange=${(next) => search({ category: next })} /></div>`}
    ${q || category || all ? html`<${Found} q=${q} category=${category} />` : html`<${Front} front=${front} />`}
  `;
}
