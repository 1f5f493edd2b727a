// Changing one's own password, for merchants and staff.

import { Button, Card, api, html, openForm, t } from "kit";
import { newPasswordFields, saying, typedTwice } from "./sign-in-parts.js";

const REFUSALS = {
  invalid: ({ detail }) => detail.includes("current_password") && t("That is not your current password.", "当前密码不正确。"),
  wrong_state: t("You signed in by token and have no password. An admin can send you a link to set one.", "您是通过令牌登录的，还没有密码。请向管理员索取设置链接。"),
};

export const changePassword = () => openForm({
  title: t("Change password", "修改密码"),
  fields: [
    { name: "current_password", label: t("Current password", "当前密码"), type: "password", required: true, autocomplete: "current-password" },
    ...newPasswordFields(t("New password", "新密码")),
  ],
  done: t("Password changed", "密码已修改"),
  onSubmit: (values) => api.put("/v1/me/password", typedTwice(values)).catch(saying(REFUSALS)),
});

export default function ChangePassword() {
  return html`<${Card} title=${t("Password", "登录密码")}
    actions=${html`<${Button} small icon="key" onClick=${() => void changePassword()}>${t("Change password", "修改密码")}<//>`}>
    <p class="muted">${t("Changing it signs you out on every other device.", "修改后，其他设备上的登录将全部退出。")}</p>
  <//>`;
}
