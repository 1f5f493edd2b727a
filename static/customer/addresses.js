// The address book.

import { Badge, Button, Card, Empty, Loaded, api, confirm, html, t } from "kit";
import { cityName, editAddress, spellAddress } from "./address-book.js";
import { own, useAllOwn } from "./own.js";

export default function Addresses() {
  const book = useAllOwn("addresses");
  const edit = (saved) => editAddress(saved).then(book.reload);
  const remove = ({ id, address }) => confirm({
    title: t("Remove this address?", "删除这个地址？"), text: spellAddress(address), action: t("Remove", "删除"), danger: true,
    run: () => api.send("DELETE", own(`addresses/${id}`)).then(book.reload),
  });
  const empty = html`<${Empty} icon="pin" title=${t("No addresses yet", "还没有地址")}
    text=${t("Save one, and booking takes two taps.", "保存地址后，预约更快捷。")} />`;
  return html`
    <${Loaded} of=${book} empty=${empty}>${(all) => all.map((saved) => html`
      <${Card} key=${saved.id} title=${saved.label || cityName(saved.address.city_id)}
        actions=${saved.is_default && html`<${Badge} tone="green">${t("Default", "默认")}<//>`}>
        <p class="prose">${cityName(saved.address.city_id)} · ${spellAddress(saved.address)}</p>
        <div class="actions">
          <${Button} small quiet danger icon="trash" onClick=${() => remove(saved)}>${t("Remove", "删除")}<//>
          <${Button} small icon="edit" onClick=${() => edit(saved)}>${t("Edit", "编辑")}<//>
        </div>
      <//>`)}<//>
    <${Button} primary wide icon="plus" onClick=${() => edit()}>${t("New address", "新增地址")}<//>
  `;
}
