-- The request that caused the work. What a batch causes names several, joined by commas.
ALTER TABLE outbox ADD request_id text;
