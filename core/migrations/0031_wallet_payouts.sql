-- Money of a wallet that finance has sent back by bank.
CREATE TABLE wallet_payouts (
    id          text COLLATE "C" PRIMARY KEY,
    customer_id text COLLATE "C" NOT NULL REFERENCES customers,
    amount      bigint NOT NULL CHECK (amount > 0),
    reference   text NOT NULL,
    at          timestamptz NOT NULL
);
CREATE INDEX wallet_payouts_by_customer ON wallet_payouts (customer_id);

-- A booking by its short number. Not on `bookings`, where every grab would pay for it.
CREATE INDEX bookings_by_short_number ON booking_history (right(booking_id, 6))
    WHERE version = 1 AND attempt = '';
