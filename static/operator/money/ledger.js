// The books: the trial balance, and the journal.

import { Badge, Button, Card, Loaded, Table, api, html, money, t, today, useList, useLoad } from "kit";
import { ExportButton } from "../office/exports.js";
import { Listing, Sections, narrow, twoLines } from "../office/lists.js";
import { ACCOUNTS, AccountName, entriesOf, entryColumns } from "./entries.js";

// The trial balance sums these over all their holders, so no entry names them as they stand there.
const SUMMED = ["wallet", "earnings", "in_payout"];

const kindOf = ({ account }) => account.split(":")[0];
const placeOf = (posting) => Object.keys(ACCOUNTS).indexOf(kindOf(posting));

const ACCOUNT_COLUMNS = [
  { label: t("Account", "科目"), cell: (one) => twoLines(html`<strong><${AccountName} account=${one.account} /></strong>`, ACCOUNTS[kindOf(one)]?.[1]) },
  { label: t("Debit: held or spent", "借方：持有或支出"), end: true, cell: ({ amount }) => amount < 0 && money(-amount) },
  { label: t("Credit: owed or earned", "贷方：应付或收入"), end: true, cell: ({ amount }) => amount >= 0 && money(amount) },
];

function TrialBalance({ accounts }) {
  const side = (sign) => accounts.reduce((sum, { amount }) => sum + Math.max(0, sign * amount), 0);
  const [debits, credits] = [side(-1), side(1)];
  const verdict = debits === credits
    ? html`<${Badge} tone="green">${t(`Balanced at ${money(debits)}`, `借贷平衡：${money(debits)}`)}<//>`
    : html`<${Badge} tone="red">${t(`Out by ${money(credits - debits)}`, `借贷相差 ${money(credits - debits)}`)}<//>`;
  return html`<${Card} flush title=${t("Trial balance", "试算平衡表")} actions=${verdict}>
    <${Table} rows=${accounts.toSorted((a, b) => placeOf(a) - placeOf(b))} columns=${ACCOUNT_COLUMNS}
      href=${({ account }) => !SUMMED.includes(account) && entriesOf(account)} />
  <//>`;
}

const Accounts = () => html`<${Loaded} of=${useLoad(() => api.all("/v1/ledger/accounts"), [])} empty=${t("No money has moved yet", "还没有账务记录")}>
  ${(accounts) => html`<${TrialBalance} accounts=${accounts} />`}
<//>`;

const PERIOD = [
  { name: "first_day", label: t("First day", "开始日期"), type: "date", half: true },
  { name: "last_day", label: t("Last day", "结束日期"), type: "date", half: true },
];

function Entries({ query }) {
  const { account } = query;
  return html`<${Listing} of=${useList("/v1/ledger/entries", { account, order: "newest" })} columns=${entryColumns({ withOrder: true })}
    title=${account ? html`<${AccountName} account=${account} />` : t("All accounts", "全部科目")} icon="file" empty=${t("No entries", "没有分录")}
    actions=${html`
      ${account && html`<${Button} icon="close" onClick=${() => narrow(query, { account: null })}>${t("All accounts", "全部科目")}<//>`}
      <${ExportButton} path="/v1/exports/journal" query=${{ account }} fields=${PERIOD}
        values=${{ first_day: `${today().slice(0, 8)}01`, last_day: today() }} />`} />`;
}

export default ({ query }) => html`<${Sections} query=${query} sections=${[
  { key: "accounts", label: t("Accounts", "科目余额"), View: Accounts },
  { key: "entries", label: t("Journal", "分录"), View: Entries },
]} />`;
