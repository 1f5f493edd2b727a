-- For lists that would otherwise read through the past to find their few rows.
CREATE INDEX bookings_cancelled ON bookings (id) WHERE state = 'cancelled';
CREATE INDEX bookings_cancelled_by_merchant ON bookings (merchant_id, id) WHERE state = 'cancelled';
CREATE INDEX bookings_by_merchant_and_start ON bookings (merchant_id, starts_at)
    WHERE merchant_id IS NOT NULL;
CREATE INDEX notices_unread ON notices (role, recipient_id, id) WHERE read_at IS NULL;
