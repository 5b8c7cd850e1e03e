-- Every new column has a default, so that a process of an earlier release that is still running can go on adding items.
-- Times are RFC 3339 text, as in the file, so that an import keeps them as they were written.
ALTER TABLE todo_items
    DROP CONSTRAINT todo_items_status_check,
    ADD CONSTRAINT todo_items_status_check CHECK (status IN ('pending', 'in_progress', 'done', 'failed')),
    ADD COLUMN created_at   text NOT NULL DEFAULT '',
    ADD COLUMN created_by   text NOT NULL DEFAULT '',
    ADD COLUMN claimed_at   text NOT NULL DEFAULT '',
    ADD COLUMN claimed_by   text NOT NULL DEFAULT '',
    ADD COLUMN finished_at  text NOT NULL DEFAULT '',
    ADD COLUMN finished_by  text NOT NULL DEFAULT '',
    ADD COLUMN last_failure text NOT NULL DEFAULT '',
    ADD COLUMN given_up_by  text[];
