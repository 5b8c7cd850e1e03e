CREATE TABLE mailbox_messages (
    seq        bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id         text NOT NULL UNIQUE,
    sender     text NOT NULL,
    recipient  text NOT NULL,
    content    text NOT NULL,
    -- RFC 3339. A timestamptz would drop the nanoseconds and zone of imported mail.
    sent_at    text NOT NULL,
    read       boolean NOT NULL,
    reply_to   text NOT NULL,
    recipients text[]
);
CREATE INDEX ON mailbox_messages (recipient, seq);
CREATE INDEX ON mailbox_messages (recipient, seq) WHERE NOT read;
CREATE INDEX ON mailbox_messages (recipient, sender, seq);
CREATE INDEX ON mailbox_messages (recipient, sender, seq) WHERE NOT read;
CREATE INDEX ON mailbox_messages (seq) WHERE NOT read;

CREATE TABLE mailbox_agents (name text PRIMARY KEY, last_seen text NOT NULL);

-- Totals without a scan.
CREATE TABLE mailbox_routes (
    recipient text,
    sender    text,
    total     bigint NOT NULL,
    unread    bigint NOT NULL,
    PRIMARY KEY (recipient, sender)
);

CREATE OR REPLACE FUNCTION mailbox_count() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    sign integer := TG_ARGV[0];
BEGIN
    INSERT INTO mailbox_routes AS r
    SELECT recipient, sender, sign * count(*), sign * count(*) FILTER (WHERE NOT read)
    FROM changed GROUP BY 1, 2 ORDER BY 1, 2
    ON CONFLICT (recipient, sender) DO UPDATE SET total = r.total + excluded.total, unread = r.unread + excluded.unread;
    RETURN NULL;
END $$;
CREATE TRIGGER inserted AFTER INSERT ON mailbox_messages REFERENCING NEW TABLE AS changed EXECUTE FUNCTION mailbox_count('1');
CREATE TRIGGER deleted AFTER DELETE ON mailbox_messages REFERENCING OLD TABLE AS changed EXECUTE FUNCTION mailbox_count('-1');
CREATE TRIGGER updated_from AFTER UPDATE ON mailbox_messages REFERENCING OLD TABLE AS changed EXECUTE FUNCTION mailbox_count('-1');
CREATE TRIGGER updated_to AFTER UPDATE ON mailbox_messages REFERENCING NEW TABLE AS changed EXECUTE FUNCTION mailbox_count('1');
