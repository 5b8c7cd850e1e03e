CREATE FUNCTION mailbox_count() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
DECLARE
    sign integer := TG_ARGV[0];
BEGIN
    INSERT INTO mailbox_routes AS r
    SELECT recipient, sender, sign * count(*), sign * count(*) FILTER (WHERE NOT read)
    FROM changed GROUP BY 1, 2 ORDER BY 1, 2
    ON CONFLICT (recipient, sender) DO UPDATE SET total = r.total + excluded.total, unread = r.unread + excluded.unread;
    RETURN NULL;
END $$;
CREATE TABLE mailbox_agents (
    name text NOT NULL,
    last_seen text NOT NULL
);
CREATE TABLE mailbox_messages (
    seq bigint NOT NULL,
    id text NOT NULL,
    sender text NOT NULL,
    recipient text NOT NULL,
    content text NOT NULL,
    sent_at text NOT NULL,
    read boolean NOT NULL,
    reply_to text NOT NULL,
    recipients text[]
);
ALTER TABLE mailbox_messages ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mailbox_messages_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE mailbox_routes (
    recipient text NOT NULL,
    sender text NOT NULL,
    total bigint NOT NULL,
    unread bigint NOT NULL
);
CREATE TABLE mcps_migrations (
    store text NOT NULL,
    version integer NOT NULL
);
INSERT INTO mailbox_agents VALUES ('tester', '2026-12-27T11:46:27Z');
INSERT INTO mailbox_agents VALUES ('lead', '2026-12-27T11:46:27Z');
INSERT INTO mailbox_agents VALUES ('coder', '2026-12-27T11:46:27Z');
INSERT INTO mailbox_messages OVERRIDING SYSTEM VALUE VALUES (2, '1798371987180358103', 'lead', 'all', 'Plan ready ✓', '2026-12-27T11:46:27.180358102Z', false, '', '{coder,all}');
INSERT INTO mailbox_messages OVERRIDING SYSTEM VALUE VALUES (1, '1798371987180358102', 'lead', 'coder', 'Plan ready ✓', '2026-12-27T11:46:27.180358102Z', true, '', '{coder,all}');
INSERT INTO mailbox_messages OVERRIDING SYSTEM VALUE VALUES (3, '1798371987305678364', 'coder', 'lead', 'On it', '2026-12-27T11:46:27.305678364Z', false, '', NULL);
INSERT INTO mailbox_routes VALUES ('all', 'lead', 1, 1);
INSERT INTO mailbox_routes VALUES ('coder', 'lead', 1, 0);
INSERT INTO mailbox_routes VALUES ('lead', 'coder', 1, 1);
INSERT INTO mcps_migrations VALUES ('mailbox', 1);
SELECT pg_catalog.setval('mailbox_messages_seq_seq', 3, true);
ALTER TABLE ONLY mailbox_agents
    ADD CONSTRAINT mailbox_agents_pkey PRIMARY KEY (name);
ALTER TABLE ONLY mailbox_messages
    ADD CONSTRAINT mailbox_messages_id_key UNIQUE (id);
ALTER TABLE ONLY mailbox_messages
    ADD CONSTRAINT mailbox_messages_pkey PRIMARY KEY (seq);
ALTER TABLE ONLY mailbox_routes
    ADD CONSTRAINT mailbox_routes_pkey PRIMARY KEY (recipient, sender);
ALTER TABLE ONLY mcps_migrations
    ADD CONSTRAINT mcps_migrations_pkey PRIMARY KEY (store);
CREATE INDEX mailbox_messages_recipient_sender_seq_idx ON mailbox_messages USING btree (recipient, sender, seq);
CREATE INDEX mailbox_messages_recipient_sender_seq_idx1 ON mailbox_messages USING btree (recipient, sender, seq) WHERE (NOT read);
CREATE INDEX mailbox_messages_recipient_seq_idx ON mailbox_messages USING btree (recipient, seq);
CREATE INDEX mailbox_messages_recipient_seq_idx1 ON mailbox_messages USING btree (recipient, seq) WHERE (NOT read);
CREATE INDEX mailbox_messages_seq_idx ON mailbox_messages USING btree (seq) WHERE (NOT read);
CREATE TRIGGER deleted AFTER DELETE ON mailbox_messages REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION mailbox_count('-1');
CREATE TRIGGER inserted AFTER INSERT ON mailbox_messages REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION mailbox_count('1');
CREATE TRIGGER updated_from AFTER UPDATE ON mailbox_messages REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION mailbox_count('-1');
CREATE TRIGGER updated_to AFTER UPDATE ON mailbox_messages REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION mailbox_count('1');
