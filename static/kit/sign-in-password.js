// Changing one's own password, for merchants and staff: a screen or, given `onDone`, a dialog's body.

import { Card, Form, api, html, t, useState } from "kit";
import { newPasswordFields, saying, typedTwice } from "./sign-in-parts.js";

const FIELDS = [
  { name: "current_password", label: t("Current password", "当前密码"), type: "password", required: true, autocomplete: "current-password" },
  ...newPasswordFields(t("New password", "新密码")),
];
const refused = saying({
  invalid: ({ detail }) => detail.includes("current_password") && t("That is not your current password.", "当前密码不正确。"),
  wrong_state: t("You have no password yet. An admin can send you a link to set one.", "您还没有设置密码，请向管理员索取设置链接。"),
});

export default function ChangePassword({ onDone }) {
  const [changes, setChanges] = useState(0);
  async function change(values) {
    await api.put("/v1/me/password", typedTwice(values)).catch(refused);
    setChanges(changes + 1);
    onDone?.();
  }
  const form = html`
    <p class="muted">${t("Changing it signs you out on every other device.", "修改后，其他设备上的登录将全部退出。")}</p>
    <${Form} key=${changes} fields=${FIELDS} submit=${t("Change password", "修改密码")} done=${t("Password changed", "密码已修改")} onSubmit=${change} />`;
  return onDone ? form : html`<${Card} class="narrow-card">${form}<//>`;
}
