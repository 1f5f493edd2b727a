// Where a customer, merchant or worker gets messages. An admin vouches for these, with no code.

import { Button, api, html, may, openForm, t } from "kit";

async function edit(id, hasPhone) {
  const path = `/v1/contacts/${id}`;
  void openForm({
    title: t("Where messages go", "通知接收方式"),
    text: t("No code is sent, so check each address yourself.", "此处不发送验证码，请自行核实。"),
    fields: [
      {
        name: "language", type: "select", label: t("Language of messages", "通知语言"), empty: null,
        placeholder: t("The platform's default", "平台默认"), options: [["zh", "中文"], ["en", "English"]],
      },
      hasPhone && { name: "phone", type: "tel", label: t("Phone for texts", "接收短信的手机号"), empty: null },
      { name: "email", type: "email", label: t("E-mail", "邮箱"), empty: null },
      { name: "wechat_openid", label: t("WeChat openid", "微信 openid"), empty: null, maxLength: 128 },
    ],
    values: await api.get(path),
    done: t("Saved", "已保存"),
    onSubmit: (values) => api.put(path, values),
  });
}

/** `hasPhone` is for a merchant; the others are texted at the phone of their account. */
export const ContactButton = ({ id, hasPhone, ...look }) => may() && html`
  <${Button} ...${look} onClick=${() => edit(id, hasPhone)}>${t("Contact details", "通知方式")}<//>`;
