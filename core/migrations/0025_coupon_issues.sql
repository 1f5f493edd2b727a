-- One giving of coupons, to one customer or to many. Its id is that of its first coupon.
CREATE TABLE coupon_issues (
    id         text COLLATE "C" PRIMARY KEY,
    at         timestamptz NOT NULL,
    audience   text,
    count      integer NOT NULL,
    expires_at timestamptz NOT NULL
);

ALTER TABLE coupons ADD issue_id text COLLATE "C";

-- Earlier issues are in the audit log. Their coupons were given ids in a row.
INSERT INTO coupon_issues
SELECT subject, at, NULL, (detail ->> 'count')::integer, (detail ->> 'expires_at')::timestamptz
FROM audit_log
WHERE action = 'coupon.issued' AND detail ? 'count' AND subject IN (SELECT id FROM coupons);

UPDATE coupons SET issue_id = issue.id
FROM coupon_issues issue JOIN coupons first USING (id), LATERAL (
    SELECT id FROM coupons one
    WHERE id >= first.id AND (one.amount, one.percent) IS NOT DISTINCT FROM (first.amount, first.percent)
    ORDER BY id LIMIT issue.count) given
WHERE coupons.id = given.id;

CREATE INDEX coupons_spent_by_issue ON coupons (issue_id) WHERE spent_at IS NOT NULL;
CREATE INDEX passes_by_state ON passes (state, id);
