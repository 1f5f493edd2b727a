-- What was paid another way of a failed refund whose rest a chargeback had covered.
ALTER TABLE refunds ADD paid_in_part bigint NOT NULL DEFAULT 0,
    ADD CONSTRAINT a_part_is_less_than_the_whole
        CHECK (paid_in_part = 0 OR paid_in_part BETWEEN 1 AND amount - 1);
