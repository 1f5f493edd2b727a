-- The rows that the API would have left for each line of `past`.
-- Statements run side by side. Reservations come first, since their index takes longest.

INSERT INTO reservations (booking_id, worker_id, city_id, starts_at, ends_at, lat, lng)
SELECT 'bkg' || id, worker_id, city_id, starts_at, ends_at, lat, lng FROM past;

INSERT INTO booking_history (booking_id, version, attempt, city_id, action, actor_role, actor_id,
                             at, from_state, to_state, old_start, new_start, merchant_id,
                             worker_ids)
SELECT 'bkg' || id, version, '', city_id, action, actor_role, actor_id, at, from_state, to_state,
       CASE WHEN version > 1 THEN starts_at END, starts_at,
       CASE WHEN version > 2 THEN merchant_id END,
       CASE WHEN version > 2 THEN ARRAY[worker_id] ELSE '{}' END
FROM past, LATERAL (VALUES
    (1, 'create', 'customer', customer_id, booked_at, NULL, 'created'),
    (2, 'pool', 'system', 'system', booked_at, 'created', 'pooled'),
    (3, 'grab', 'merchant', merchant_id, grabbed_at, 'pooled', 'grabbed'),
    (4, 'confirm', 'merchant', merchant_id, confirmed_at, 'grabbed', 'confirmed'),
    (5, 'start', 'worker', worker_id, starts_at, 'confirmed', 'in_service'),
    (6, 'finish', 'worker', worker_id, ends_at, 'in_service', 'awaiting_payment'),
    (7, 'complete', 'system', 'system', ends_at, 'awaiting_payment', 'completed')
) AS change(version, action, actor_role, actor_id, at, from_state, to_state);

INSERT INTO bookings (id, city_id, timezone, customer_id, customer_name, customer_phone,
                      service_id, service_name, category, crew, price, charge_id, starts_at,
                      ends_at, address, lat, lng, arrival_code, created_at, version, state,
                      merchant_id, merchant_name, worker_ids, barred_merchant_ids, pooled_at,
                      grabbed_at, confirm_by, confirmed_at, started_at, finished_at, xid)
SELECT 'bkg' || id, city_id, 'Asia/Shanghai', customer_id, 'Sample', '13800000000', service_id,
       'Cleaning', 'cleaning', 1, 20000, 'chg' || id, starts_at, ends_at, 'Sample Road', lat, lng,
       '0000', booked_at, 7, 'completed', merchant_id, 'Sample merchant', ARRAY[worker_id], '{}',
       booked_at, grabbed_at, grabbed_at + interval '30 minutes', confirmed_at, starts_at, ends_at,
       0
FROM past;

INSERT INTO journal (kind, source_id, order_id, rule_version, at, accounts, amounts)
SELECT kind, source || id, 'bkg' || id, 1, ends_at, accounts, amounts
FROM past, LATERAL (VALUES
    ('payment', 'pay', '{gateway:sandbox, pending}'::text[], '{-20000, 20000}'::bigint[]),
    ('settlement', 'chg', ARRAY['pending', 'fees', 'earnings:' || merchant_id],
     '{-20000, 2000, 18000}')
) AS entry(kind, source, accounts, amounts);

INSERT INTO charges (id, order_id, kind, customer_id, gross, city_id, category, coupon, points,
                     state, merchant_id, rule_version, fee_bp, referral_bp, merchant_coupon_bp,
                     due_at, paid_by, completed_at, refunded, goodwill, unwound, points_earned,
                     holds, settled_at)
SELECT 'chg' || id, 'bkg' || id, 'service', customer_id, 20000, city_id, 'cleaning', 0, 0, 'paid',
       merchant_id, 1, 1000, 0, 0, ends_at, 'sandbox', ends_at, 0, 0, false, 200, 0, ends_at
FROM past;

INSERT INTO payments (id, charge_id, method, amount, created_at, state, applied, refunded, vouched)
SELECT 'pay' || id, 'chg' || id, 'sandbox', 20000, ends_at, 'paid', true, 0, false FROM past;

INSERT INTO statements (id, merchant_id, day, is_sent)
SELECT DISTINCT statement_id, merchant_id, day, true FROM past;

INSERT INTO statement_lines (charge_id, statement_id, unwound, gross, paid, share, fee, referral,
                             subsidy, refunded, merchant, cash_kept)
SELECT 'chg' || id, statement_id, false, 20000, 20000, 0, 2000, 0, 0, 0, 18000, 0 FROM past;

-- The job, and its removal once it is over.
INSERT INTO pushes (booking_id, version, worker_id, city_id, is_removal, cause, state, attempts,
                    since, next_at, acked_at, xid)
SELECT 'bkg' || id, version, worker_id, city_id, version = 7, cause, 'acked', 1, at, at, at, 0
FROM past, LATERAL (VALUES (4, 'assigned', confirmed_at), (7, 'updated', ends_at))
           AS push(version, cause, at);

-- Notices are kept for 90 days.
INSERT INTO notices (id, role, recipient_id, kind, subject_id, en, zh, facts, urgent, at, read_at)
SELECT 'ntc' || left(id, -1) || step, role, recipient_id, kind, 'bkg' || id,
       'Sample merchant has taken your Cleaning.', 'Sample merchant 已接下您的 Cleaning。',
       '{"service": "Cleaning", "merchant": "Sample merchant"}', false, booked_at, ends_at
FROM past, LATERAL (VALUES
    (1, 'customer', customer_id, 'booked'), (2, 'customer', customer_id, 'grabbed'),
    (3, 'customer', customer_id, 'confirmed'), (4, 'worker', worker_id, 'assigned'),
    (5, 'customer', customer_id, 'completed')) AS notice(step, role, recipient_id, kind)
WHERE booked_at > now() - interval '89 days';

INSERT INTO ratings (booking_id, city_id, customer_id, merchant_id, stars, rated_at)
SELECT 'bkg' || id, city_id, customer_id, merchant_id, 4 + n % 2, ends_at FROM past WHERE n % 3 = 0;

INSERT INTO breaches (merchant_id, booking_id, version, city_id, cause, at)
SELECT merchant_id, 'bkg' || id, 5, city_id, 'late', starts_at FROM past WHERE n % 97 = 0;
