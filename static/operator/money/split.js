// Who gets what of a sale, as a column of sums.

import { html, money, percent, t } from "kit";

/** Each line is `[words, amount, class?]`. */
export const Sums = ({ lines }) => html`<dl class="sums">${lines.filter(Boolean).map(([words, amount, looks]) => html`
  <dt class=${looks}>${words}</dt><dd class=${looks}>${money(amount)}</dd>`)}
</dl>`;

/** `of` is a split as the API gives it, with its rates if it is of one sale. */
export function Split({ of }) {
  const at = (words, bp) => (bp === undefined ? words : `${words} (${percent(bp)})`);
  // What a coupon and points had covered of a sale that was unwound.
  const undone = of.gross - of.refunded - of.share - of.fee - of.merchant;
  return html`<${Sums} lines=${[
    [t("Gross", "订单总额"), of.gross],
    of.refunded > 0 && [t("Refunded", "已退款"), -of.refunded],
    undone > 0 && [t("Unwound", "已撤销"), -undone],
    of.share > 0 && [at(t("Merchant's part of the coupon", "商家承担的优惠"), of.merchant_coupon_bp), -of.share],
    [at(t("Fee", "平台佣金"), of.fee_bp), -of.fee],
    [t("The merchant earns", "商家收入"), of.merchant, "total"],
    of.cash_kept > 0 && [t("Of which taken in cash", "其中已收现金"), of.cash_kept],
    [t("Fee", "平台佣金"), of.fee, "apart"],
    of.referral > 0 && [at(t("Referral to the promoter", "推广人分成"), of.referral_bp), -of.referral],
    of.subsidy > 0 && [t("Platform's part of coupon and points", "平台承担的优惠与积分"), -of.subsidy],
    [t("The platform's share", "平台分成"), of.fee - of.referral - of.subsidy, "total"],
  ]} />`;
}
