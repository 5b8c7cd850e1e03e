-- A row is one change, as a line of memories.jsonl is. json, unlike jsonb and text, can hold a note with a NUL in it.
CREATE TABLE memory_journal (
    rev    bigint PRIMARY KEY,
    record json NOT NULL
);

-- Servers only append, and read what is new. Any other change starts an edition, which makes them read it all again.
CREATE TABLE memory_edition (edition uuid NOT NULL);

CREATE OR REPLACE FUNCTION memory_new_edition() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$
BEGIN
    DELETE FROM memory_edition;
    INSERT INTO memory_edition VALUES (gen_random_uuid());
    RETURN NULL;
END $$;
CREATE TRIGGER rewritten AFTER UPDATE OR DELETE OR TRUNCATE ON memory_journal EXECUTE FUNCTION memory_new_edition();
