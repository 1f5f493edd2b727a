-- What operators search by, kept quick however long the past grows.
CREATE INDEX bookings_in_start_order ON bookings (starts_at, id);
CREATE INDEX customers_by_name ON customers ((lower(name) COLLATE "C"));
CREATE INDEX customers_by_phone_ending ON customers ((reverse(phone_e164) COLLATE "C"));
CREATE INDEX audit_log_by_noun ON audit_log (split_part(action, '.', 1), id);
CREATE INDEX audit_log_by_actor ON audit_log (actor_id, id);
