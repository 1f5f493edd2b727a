CREATE TABLE ratings (
    booking_id  text COLLATE "C" REFERENCES bookings,
    city_id     text COLLATE "C" NOT NULL,
    customer_id text COLLATE "C" NOT NULL REFERENCES customers,
    merchant_id text COLLATE "C" NOT NULL REFERENCES merchants,
    stars       integer NOT NULL CHECK (stars BETWEEN 1 AND 5),
    comment     text,
    rated_at    timestamptz NOT NULL,
    CONSTRAINT a_booking_is_rated_once PRIMARY KEY (booking_id)
);
CREATE INDEX ratings_by_merchant ON ratings (merchant_id, rated_at);
CREATE INDEX ratings_by_time ON ratings (rated_at);
CREATE INDEX ratings_by_customer ON ratings (customer_id);

ALTER TABLE merchants
    ADD COLUMN stars double precision CHECK (stars BETWEEN 1 AND 5),
    ADD COLUMN tier  integer NOT NULL DEFAULT 0 CHECK (tier BETWEEN 0 AND 2);

-- How each grab ended. The grab itself is left out, so that it does not pay for this index.
CREATE INDEX history_of_answers ON booking_history (merchant_id, at)
    WHERE from_state = 'grabbed' AND action IN ('confirm', 'release', 'lapse');
