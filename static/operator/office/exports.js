// The button that saves a list as a spreadsheet.

import { Button, download, html, language, openForm, t } from "kit";

const FORMAT = { name: "format", label: t("Format", "格式"), type: "choice", options: [["xlsx", "Excel"], ["csv", "CSV"]] };

export function ExportButton({ path, query, text, fields = [], values }) {
  const ask = () => openForm({
    title: t("Export", "导出"),
    text,
    fields: [...fields, FORMAT],
    values: { format: "xlsx", ...values },
    submit: t("Download", "下载"),
    onSubmit: (chosen) => download(path, { ...query, ...chosen, language }),
  });
  return html`<${Button} icon="download" onClick=${ask}>${t("Export", "导出")}<//>`;
}
