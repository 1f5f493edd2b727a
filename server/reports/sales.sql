-- The services and cancellation fees completed from $1 until $2, as `ledger.money.split` splits them.
SELECT completed_at AS at, city_id, merchant_id, (kind = 'service')::int AS completed, revenue,
       revenue * fee_bp / 10000 AS commission,
       CASE WHEN is_undone THEN 0
            ELSE revenue - revenue * fee_bp / 10000 - coupon * merchant_coupon_bp / 10000
       END AS earnings
FROM charges,
LATERAL (SELECT unwound OR state = 'void') undone (is_undone),
LATERAL (SELECT CASE WHEN is_undone THEN 0
                     WHEN paid_by = 'merchant' THEN coupon + points + prepaid - refunded
                     ELSE gross - refunded END) base (revenue)
WHERE completed_at >= $1 AND completed_at < $2 AND kind IN ('service', 'cancel_fee')
