-- Reports find a period's rows through these. A grab writes to none of them: it leaves charges
-- alone, and its history row is outside the first one's condition.
CREATE INDEX booking_history_reported ON booking_history (action, at, city_id)
    WHERE attempt = '' AND action IN ('create', 'confirm', 'cancel', 'not_home', 'arbitrate');
CREATE INDEX charges_completed ON charges (completed_at, city_id) WHERE completed_at IS NOT NULL;
CREATE INDEX checkouts_paid ON checkouts (created_at) WHERE state = 'paid';

-- A city's day or month whose summaries have been written.
CREATE TABLE summary_runs (
    city_id   text COLLATE "C" NOT NULL REFERENCES cities,
    span      text NOT NULL CHECK (span IN ('day', 'month')),
    first_day date NOT NULL,
    CONSTRAINT a_period_is_summed_up_once PRIMARY KEY (city_id, span, first_day)
);

-- They outlast the notices that announce them.
CREATE TABLE summaries (
    merchant_id text COLLATE "C" NOT NULL REFERENCES merchants,
    span        text NOT NULL CHECK (span IN ('day', 'month')),
    first_day   date NOT NULL,
    confirmed   integer NOT NULL,
    completed   integer NOT NULL,
    cancelled   integer NOT NULL,
    revenue     bigint NOT NULL,
    earnings    bigint NOT NULL,
    ratings     integer NOT NULL,
    stars       double precision,
    is_sent     boolean NOT NULL DEFAULT false,
    CONSTRAINT one_summary_per_merchant_and_period PRIMARY KEY (merchant_id, span, first_day)
);
CREATE INDEX summaries_unsent ON summaries (first_day) WHERE NOT is_sent;
