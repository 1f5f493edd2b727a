// Giving a merchant or a member of staff a link by which to set a password.

import { Button, Copy, api, confirm, html, openDialog, showDateTime, t } from "kit";
import { saying } from "../kit/sign-in-parts.js";

export const refusedForLastAdmin = saying({
  wrong_state: ({ detail }) => detail.includes("last admin")
    && t("This is the last admin who can sign in. Add another first.", "这是最后一位可登录的管理员，请先添加另一位。"),
});

export function passwordState({ has_password, invited_until }) {
  if (has_password) return ["green", t("Has a password", "已设置密码")];
  return invited_until ? ["amber", t("Invited", "待设置密码")] : ["grey", t("No password", "未设置密码")];
}

/** `path` is the merchant's or the member's. */
export async function invite(path, { name, has_password }, onMade) {
  let invitation;
  const run = async () => (invitation = await api.post(`${path}/invitation`).catch(refusedForLastAdmin));
  if (!has_password) await run();
  else {
    await confirm({
      title: t(`Reset the password of ${name}?`, `重置 ${name} 的密码？`),
      text: t("The present one stops working, and they are signed out everywhere.", "原密码将立即失效，所有设备都会退出登录。"),
      action: t("Reset", "重置"), danger: true, run,
    });
  }
  if (!invitation) return;
  onMade();
  const until = showDateTime(invitation.expires_at);
  openDialog({ title: t(`A link for ${name}`, `${name} 的密码设置链接`) }, (close) => html`
    <p>${t(`Send them this link to set a password. It works once, until ${until}, and is not shown again.`,
      `请将此链接发给对方设置密码。链接仅可使用一次，${until} 前有效，关闭后不再显示。`)}</p>
    <${Copy} text=${location.origin + invitation.path} />
    <div class="actions"><${Button} primary onClick=${() => close()}>${t("Done", "完成")}<//></div>`);
}
