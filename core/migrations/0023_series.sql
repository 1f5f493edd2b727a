CREATE TABLE series (
    id           text COLLATE "C" PRIMARY KEY,
    version      integer NOT NULL,
    state        text NOT NULL CHECK (state IN ('active', 'ended')),
    customer_id  text COLLATE "C" NOT NULL REFERENCES customers,
    city_id      text COLLATE "C" NOT NULL REFERENCES cities,
    timezone     text NOT NULL,
    service_id   text COLLATE "C" NOT NULL REFERENCES services,
    service_name text NOT NULL,
    every        text NOT NULL CHECK (every IN ('week', 'fortnight', 'month')),
    first_start  timestamptz NOT NULL,
    next_start   timestamptz NOT NULL,
    address      text NOT NULL,
    district     text,
    lat          double precision NOT NULL,
    lng          double precision NOT NULL,
    note         text,
    merchant_id  text COLLATE "C" REFERENCES merchants,
    pass_id      text COLLATE "C" REFERENCES passes
);
CREATE INDEX series_by_customer ON series (customer_id, id);
CREATE INDEX series_due ON series (next_start) WHERE state = 'active';

-- What became of each turn of a series: a booking, a refusal, or neither where it was skipped.
CREATE TABLE series_visits (
    series_id  text COLLATE "C" REFERENCES series,
    planned    timestamptz,
    booking_id text COLLATE "C" REFERENCES bookings,
    refused    text,
    CONSTRAINT a_turn_is_booked_once PRIMARY KEY (series_id, planned)
);

ALTER TABLE bookings
    ADD COLUMN series_id            text COLLATE "C",
    ADD COLUMN favoured_merchant_id text,
    ADD COLUMN favoured_worker_ids  text[] NOT NULL DEFAULT '{}',
    ADD COLUMN favoured_until       timestamptz;
CREATE INDEX bookings_waiting ON bookings (starts_at) WHERE state = 'created';
