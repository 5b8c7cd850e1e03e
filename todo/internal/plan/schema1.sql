CREATE TABLE todo_items (
    seq              bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id               text NOT NULL UNIQUE,
    title            text NOT NULL,
    status           text NOT NULL CHECK (status IN ('pending', 'in_progress', 'done')),
    assignee         text NOT NULL,
    depends_on       text[],
    description      text NOT NULL,
    priority         bigint NOT NULL,
    result           text NOT NULL,
    claimed          boolean NOT NULL,
    lease_seconds    double precision NOT NULL,
    lease_expires_at timestamptz,
    -- Whether some dependency is not done. Each change keeps it true, so that an index can find ready items.
    blocked          boolean NOT NULL DEFAULT false
);
CREATE INDEX ON todo_items (status, seq);
CREATE INDEX ON todo_items (assignee, seq);
CREATE INDEX ON todo_items (assignee, status, seq);
CREATE INDEX ON todo_items (seq) WHERE status = 'pending' AND blocked;
CREATE INDEX ON todo_items (priority DESC, seq) WHERE status = 'pending' AND NOT blocked;
CREATE INDEX ON todo_items (assignee, priority DESC, seq) WHERE status = 'pending' AND NOT blocked;
CREATE INDEX ON todo_items (lease_expires_at) WHERE lease_expires_at IS NOT NULL;
CREATE INDEX ON todo_items USING gin (depends_on) WITH (fastupdate = off);

-- Totals without a scan. A count is spread over shards so that claims do not queue for one row.
CREATE TABLE todo_counts (
    assignee text,
    status   text,
    blocked  boolean,
    shard    integer,
    items    bigint NOT NULL,
    PRIMARY KEY (assignee, status, blocked, shard)
);

CREATE OR REPLACE FUNCTION todo_count() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO todo_counts AS c
    SELECT assignee, status, blocked, pg_backend_pid() % 8, count(*) * TG_ARGV[0]::integer
    FROM changed GROUP BY 1, 2, 3 ORDER BY 1, 2, 3
    ON CONFLICT (assignee, status, blocked, shard) DO UPDATE SET items = c.items + excluded.items;
    RETURN NULL;
END $$;
CREATE TRIGGER inserted AFTER INSERT ON todo_items REFERENCING NEW TABLE AS changed EXECUTE FUNCTION todo_count('1');
CREATE TRIGGER deleted AFTER DELETE ON todo_items REFERENCING OLD TABLE AS changed EXECUTE FUNCTION todo_count('-1');
CREATE TRIGGER updated_from AFTER UPDATE ON todo_items REFERENCING OLD TABLE AS changed EXECUTE FUNCTION todo_count('-1');
CREATE TRIGGER updated_to AFTER UPDATE ON todo_items REFERENCING NEW TABLE AS changed EXECUTE FUNCTION todo_count('1');
