CREATE TABLE erasures (
    customer_id text COLLATE "C" PRIMARY KEY REFERENCES customers,
    at          timestamptz NOT NULL
);

-- The two records that only grow may lose their free text to an erasure, and nothing else.
CREATE FUNCTION is_erasing() RETURNS boolean LANGUAGE sql STABLE
RETURN current_setting('doorstep.erasing', true) IS NOT DISTINCT FROM 'on';

CREATE FUNCTION refuse_all_but_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' AND to_jsonb(NEW) - TG_ARGV[0] = to_jsonb(OLD) - TG_ARGV[0] THEN
        RETURN NEW;
    END IF;
    RAISE EXCEPTION 'an erasure changes only the % of %', TG_ARGV[0], TG_TABLE_NAME
        USING ERRCODE = 'integrity_constraint_violation';
END $$;

CREATE OR REPLACE TRIGGER booking_history_is_append_only BEFORE UPDATE OR DELETE ON booking_history
    FOR EACH STATEMENT WHEN (NOT is_erasing()) EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_a_reason_is_erased BEFORE UPDATE OR DELETE ON booking_history
    FOR EACH ROW WHEN (is_erasing()) EXECUTE FUNCTION refuse_all_but_erasure('reason');

CREATE OR REPLACE TRIGGER audit_log_is_append_only BEFORE UPDATE OR DELETE ON audit_log
    FOR EACH STATEMENT WHEN (NOT is_erasing()) EXECUTE FUNCTION refuse_change();
CREATE TRIGGER only_a_detail_is_erased BEFORE UPDATE OR DELETE ON audit_log
    FOR EACH ROW WHEN (is_erasing()) EXECUTE FUNCTION refuse_all_but_erasure('detail');
