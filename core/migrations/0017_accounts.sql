-- `id` is the username, and so what the audit log and histories call this person.
CREATE TABLE staff (
    id         text COLLATE "C" PRIMARY KEY,
    name       text NOT NULL,
    role       text NOT NULL CHECK (role IN ('admin', 'support', 'finance')),
    enabled    boolean NOT NULL,
    created_at timestamptz NOT NULL
);

-- How a merchant or a member of staff signs in by password.
CREATE TABLE logins (
    kind           text COLLATE "C" NOT NULL CHECK (kind IN ('merchant', 'staff')),
    holder_id      text COLLATE "C" NOT NULL,
    username       text COLLATE "C",
    password_hash  text,
    invitation     text COLLATE "C" UNIQUE,  -- a digest
    invited_until  timestamptz,
    usual_address  text,                     -- a digest of where it last signed in from
    PRIMARY KEY (kind, holder_id),
    CONSTRAINT one_login_per_username UNIQUE (kind, username),
    CHECK (password_hash IS NULL OR username IS NOT NULL)
);

CREATE TABLE applications (
    id                   text COLLATE "C" PRIMARY KEY REFERENCES merchants,
    legal_representative text NOT NULL,
    contact_name         text NOT NULL,
    contact_phone        text NOT NULL,
    address              text NOT NULL,
    submitted_at         timestamptz NOT NULL
);
CREATE INDEX merchants_under_review ON merchants (state, id)
    WHERE state IN ('pending', 'rejected');

CREATE TABLE documents (
    id          text COLLATE "C" PRIMARY KEY,
    merchant_id text COLLATE "C" NOT NULL REFERENCES merchants,
    name        text NOT NULL,
    media_type  text NOT NULL,
    size        integer NOT NULL,
    uploaded_at timestamptz NOT NULL,
    data        bytea NOT NULL
);
CREATE INDEX documents_by_merchant ON documents (merchant_id, id);
-- Scans are compressed already.
ALTER TABLE documents ALTER data SET STORAGE EXTERNAL;

-- One window of one limit. The key is a digest: people type passwords into username fields.
CREATE TABLE throttles (
    key        text COLLATE "C" PRIMARY KEY,
    used       integer NOT NULL,
    expires_at timestamptz NOT NULL
);
CREATE INDEX throttles_expiry ON throttles (expires_at);

ALTER TABLE tokens ADD is_applicant boolean NOT NULL DEFAULT false;
CREATE INDEX tokens_by_holder ON tokens (holder_id);

ALTER TABLE contact_claims RENAME code TO digest;
UPDATE contact_claims SET digest = encode(sha256(convert_to(id || ' ' || digest, 'UTF8')), 'hex');

-- A worker's phone is kept as typed. However it is spelt, it ends in the same digits.
CREATE FUNCTION last_digits(phone text) RETURNS text LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN right(regexp_replace(translate(phone, '０１２３４５６７８９', '0123456789'), '[^0-9]', '', 'g'), 6);
CREATE INDEX workers_by_phone ON workers (last_digits(phone));
