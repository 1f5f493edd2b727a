-- Whole numbers compare far more quickly in a GiST index than text does. And while the table is
-- young, a plan can no longer pick this index for `worker_id =`, to read a worker's whole past.
-- Two workers whose ids had the same hash would be refused an overlap, but none is ever allowed one.
ALTER TABLE reservations
    DROP CONSTRAINT a_worker_is_never_in_two_places,
    ADD CONSTRAINT a_worker_is_never_in_two_places EXCLUDE USING gist (
        hashtextextended(worker_id, 0) WITH =, tstzrange(starts_at, ends_at) WITH &&);
