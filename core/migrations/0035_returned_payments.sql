-- Money that went back before any sale was completed: no charge leads settlement to its payment.
ALTER TABLE payments ADD to_check boolean NOT NULL DEFAULT false;
CREATE INDEX payments_to_check ON payments (id) WHERE to_check;
