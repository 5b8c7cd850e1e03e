CREATE FUNCTION todo_count() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
BEGIN
    INSERT INTO todo_counts AS c
    SELECT assignee, status, blocked, pg_backend_pid() % 8, count(*) * TG_ARGV[0]::integer
    FROM changed GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (assignee, status, blocked, shard) DO UPDATE SET items = c.items + excluded.items;
    RETURN NULL;
END $$;
CREATE TABLE mcps_migrations (
    store text NOT NULL,
    version integer NOT NULL
);
CREATE TABLE todo_counts (
    assignee text NOT NULL,
    status text NOT NULL,
    blocked boolean NOT NULL,
    shard integer NOT NULL,
    items bigint NOT NULL
);
CREATE TABLE todo_items (
    seq bigint NOT NULL,
    id text NOT NULL,
    title text NOT NULL,
    status text NOT NULL,
    assignee text NOT NULL,
    depends_on text[],
    description text NOT NULL,
    priority bigint NOT NULL,
    result text NOT NULL,
    claimed boolean NOT NULL,
    lease_seconds double precision NOT NULL,
    lease_expires_at timestamp with time zone,
    blocked boolean DEFAULT false NOT NULL,
    CONSTRAINT todo_items_status_check CHECK ((status = ANY (ARRAY['pending'::text, 'in_progress'::text, 'done'::text])))
);
ALTER TABLE todo_items ALTER COLUMN seq ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME todo_items_seq_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO mcps_migrations VALUES ('todo', 1);
INSERT INTO todo_counts VALUES ('', 'pending', false, 5, 1);
INSERT INTO todo_counts VALUES ('lead', 'pending', false, 5, 0);
INSERT INTO todo_counts VALUES ('', 'pending', true, 5, 1);
INSERT INTO todo_counts VALUES ('lead', 'pending', true, 5, 1);
INSERT INTO todo_counts VALUES ('', 'pending', false, 6, -1);
INSERT INTO todo_counts VALUES ('ann', 'in_progress', false, 6, 1);
INSERT INTO todo_counts VALUES ('ann', 'in_progress', false, 0, -1);
INSERT INTO todo_counts VALUES ('ann', 'done', false, 0, 1);
INSERT INTO todo_counts VALUES ('', 'pending', true, 0, -1);
INSERT INTO todo_counts VALUES ('', 'pending', false, 0, 1);
INSERT INTO todo_counts VALUES ('', 'pending', false, 3, -1);
INSERT INTO todo_counts VALUES ('bob', 'in_progress', false, 3, 1);
INSERT INTO todo_items OVERRIDING SYSTEM VALUE VALUES (3, 'ship', '出荷', 'pending', 'lead', '{build}', '', 0, '', false, 0, NULL, true);
INSERT INTO todo_items OVERRIDING SYSTEM VALUE VALUES (1, 'design', 'Design', 'done', 'ann', NULL, 'Größe', 2, 'Two tables', true, 0, NULL, false);
INSERT INTO todo_items OVERRIDING SYSTEM VALUE VALUES (2, 'build', 'Build <it>', 'in_progress', 'bob', '{design}', '', 0, '', true, 0, NULL, false);
SELECT pg_catalog.setval('todo_items_seq_seq', 3, true);
ALTER TABLE ONLY mcps_migrations
    ADD CONSTRAINT mcps_migrations_pkey PRIMARY KEY (store);
ALTER TABLE ONLY todo_counts
    ADD CONSTRAINT todo_counts_pkey PRIMARY KEY (assignee, status, blocked, shard);
ALTER TABLE ONLY todo_items
    ADD CONSTRAINT todo_items_id_key UNIQUE (id);
ALTER TABLE ONLY todo_items
    ADD CONSTRAINT todo_items_pkey PRIMARY KEY (seq);
CREATE INDEX todo_items_assignee_priority_seq_idx ON todo_items USING btree (assignee, priority DESC, seq) WHERE ((status = 'pending'::text) AND (NOT blocked));
CREATE INDEX todo_items_assignee_seq_idx ON todo_items USING btree (assignee, seq);
CREATE INDEX todo_items_assignee_status_seq_idx ON todo_items USING btree (assignee, status, seq);
CREATE INDEX todo_items_depends_on_idx ON todo_items USING gin (depends_on) WITH (fastupdate=off);
CREATE INDEX todo_items_lease_expires_at_idx ON todo_items USING btree (lease_expires_at) WHERE (lease_expires_at IS NOT NULL);
CREATE INDEX todo_items_priority_seq_idx ON todo_items USING btree (priority DESC, seq) WHERE ((status = 'pending'::text) AND (NOT blocked));
CREATE INDEX todo_items_seq_idx ON todo_items USING btree (seq) WHERE ((status = 'pending'::text) AND blocked);
CREATE INDEX todo_items_status_seq_idx ON todo_items USING btree (status, seq);
CREATE TRIGGER deleted AFTER DELETE ON todo_items REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION todo_count('-1');
CREATE TRIGGER inserted AFTER INSERT ON todo_items REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION todo_count('1');
CREATE TRIGGER updated_from AFTER UPDATE ON todo_items REFERENCING OLD TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION todo_count('-1');
CREATE TRIGGER updated_to AFTER UPDATE ON todo_items REFERENCING NEW TABLE AS changed FOR EACH STATEMENT EXECUTE FUNCTION todo_count('1');
