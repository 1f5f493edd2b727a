// A merchant's application and documents, as it and its reviewers see them.

import {
  Badge, Button, Card, Facts, Icon, Loaded, api, cities, confirm, download, html, mapLink, number, openDialog, showDateTime, t,
  useAction, useFileUrl, useList, useLoad, useRef,
} from "kit";
import { saying } from "./sign-in-parts.js";

const MIB = 1024 * 1024;
const MOST_BYTES = 8 * MIB;
export const ACCEPTED = "image/jpeg,image/png,image/webp,application/pdf";
export const FILE_LIMITS = t("JPEG, PNG, WebP or PDF. Up to 10 files of 8 MB, 24 MB together.", "支持 JPEG、PNG、WebP 或 PDF，最多 10 份，每份 8 MB，合计 24 MB 以内。");

const STANDINGS = {
  pending: ["amber", t("In review", "审核中")],
  rejected: ["red", t("Rejected", "已驳回")],
  approved: ["green", t("Approved", "已通过")],
  suspended: ["red", t("Suspended", "已停用")],
};
export const Standing = ({ state }) => html`<${Badge} tone=${STANDINGS[state][0]}>${STANDINGS[state][1]}<//>`;

export function ApplicationFacts({ application: a }) {
  const services = useLoad(() => api.all("/v1/services"), []).data;
  const named = services?.filter(({ id }) => a.service_ids.includes(id)).map(({ name }) => name);
  const map = html`<a href=${mapLink(a.location, a.name)} target="_blank" rel="noreferrer">${t("Map", "地图")}</a>`;
  return html`<${Facts} items=${[
    [t("Business licence", "营业执照号"), a.licence && html`<code>${a.licence}</code>`],
    [t("Legal representative", "法定代表人"), a.legal_representative],
    [t("Contact", "联系人"), a.contact_name && `${a.contact_name} · ${a.contact_phone}`],
    [t("City", "城市"), cities.find(({ id }) => id === a.city_id)?.name],
    [t("Address", "经营地址"), html`${a.address} ${map}`],
    [t("Service radius", "服务半径"), t(`${number(a.radius_km)} km`, `${number(a.radius_km)} 公里`)],
    [t("Services", "服务项目"), named?.join(t(", ", "、"))],
    [t("Submitted", "提交时间"), a.submitted_at && showDateTime(a.submitted_at, a.city_id)],
  ]} />`;
}

export function checkSize({ name, size }) {
  if (size > MOST_BYTES) throw new Error(t(`${name} is over 8 MB.`, `${name} 超过 8 MB。`));
}

const base64Of = (file) => new Promise((resolve, reject) => {
  const reader = Object.assign(new FileReader(), { onload: () => resolve(reader.result.split(",")[1] ?? ""), onerror: () => reject(reader.error) });
  reader.readAsDataURL(file);
});

export async function upload(client, merchantId, file) {
  checkSize(file);
  const body = { name: file.name.slice(-200), data: await base64Of(file) };
  return client.post(`/v1/merchants/${merchantId}/documents`, body, { timeoutMs: 120_000 }).catch(saying({
    invalid: t(`${file.name} is not a JPEG, PNG, WebP or PDF file.`, `${file.name} 不是 JPEG、PNG、WebP 或 PDF 文件。`),
    wrong_state: t("There is no room for more. Remove a document first.", "文件数量或总大小已达上限，请先删除一份。"),
  }));
}

function Paper({ paper, path, onRemove }) {
  const isPicture = paper.media_type.startsWith("image/");
  const url = useFileUrl(isPicture ? path : null);
  const { run: open } = useAction(() => {
    if (!url) return download(path);
    openDialog({ title: paper.name, wide: true }, () => html`<img class="paper-whole" src=${url} alt=${paper.name} />`);
  });
  const size = paper.size < MIB ? `${Math.ceil(paper.size / 1024)} KB` : `${(paper.size / MIB).toFixed(1)} MB`;
  return html`<li class="paper">
    <button type="button" class="paper-face" aria-label=${t(`Open ${paper.name}`, `打开 ${paper.name}`)} onClick=${open}>
      ${url ? html`<img src=${url} alt="" />` : html`<${Icon} name="file" size="36" />`}
    </button>
    <div class="paper-words">
      <div><span class="clip" title=${paper.name}>${paper.name}</span><span class="muted small">${size}</span></div>
      ${onRemove && html`<${Button} quiet small icon="trash" label=${t(`Remove ${paper.name}`, `删除 ${paper.name}`)} onClick=${onRemove} />`}
    </div>
  </li>`;
}

export function Documents({ id, mayRemove }) {
  const path = `/v1/merchants/${id}/documents`;
  const papers = useList(path);
  const picker = useRef();
  const adding = useAction(async ({ target }) => {
    const files = [...target.files];
    target.value = "";
    for (const file of files) await upload(api, id, file).then(papers.reload);
  });
  const remove = (paper) => void confirm({
    title: t("Remove this document?", "删除这份文件？"), text: paper.name, action: t("Remove", "删除"), danger: true,
    run: () => api.send("DELETE", `${path}/${paper.id}`).then(papers.reload),
  });
  return html`<${Card} title=${t("Documents", "资质文件")} actions=${html`
    <input type="file" hidden multiple accept=${ACCEPTED} ref=${picker} onChange=${adding.run} />
    <${Button} small icon="upload" busy=${adding.busy} onClick=${() => picker.current.click()}>${t("Add", "上传")}<//>`}>
    <${Loaded} of=${papers} empty=${html`<p>${t("No documents yet.", "还没有上传文件。")}</p>`}>${(items) => html`<ul class="papers">
      ${items.map((paper) => html`<${Paper} key=${paper.id} paper=${paper} path="${path}/${paper.id}" onRemove=${mayRemove && (() => remove(paper))} />`)}
    </ul>`}<//>
    <p class="muted small">${FILE_LIMITS} ${t("Only the merchant and admins see them.", "仅商家本人和管理员可见。")}</p>
  <//>`;
}
