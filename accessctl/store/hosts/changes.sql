-- Notes which people and passes change, whoever changes them, and wakes the hosts.

-- One row. A transaction that changes what hosts copy keeps it locked, so revisions are in commit order.
CREATE TABLE link.state (
    revision bigint NOT NULL,
    erasures text NOT NULL DEFAULT gen_random_uuid()  -- New whenever somebody is erased.
);

-- A restored server gives out the same numbers again, but never the same tokens.
CREATE TABLE link.history (
    revision bigint PRIMARY KEY,
    token text NOT NULL UNIQUE DEFAULT gen_random_uuid(),
    time timestamptz NOT NULL DEFAULT clock_timestamp()
);

-- The revision at which each person or pass last changed.
CREATE TABLE link.changed (id text COLLATE "C" PRIMARY KEY, revision bigint NOT NULL);
CREATE INDEX ON link.changed (revision);

INSERT INTO link.state (revision) VALUES (1);
INSERT INTO link.history (revision) VALUES (1);

CREATE FUNCTION link.token() RETURNS text LANGUAGE plpgsql STABLE AS $$
BEGIN
    RETURN (SELECT token FROM link.history WHERE revision = (SELECT revision FROM link.state));
END $$;

-- The revision of this transaction. The first call makes it.
CREATE FUNCTION link.revise() RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    made bigint := nullif(current_setting('link.revision', true), '');
BEGIN
    IF made IS NULL THEN
        UPDATE link.state SET revision = revision + 1 RETURNING revision INTO made;
        INSERT INTO link.history (revision) VALUES (made);
        PERFORM set_config('link.revision', made::text, true), pg_notify('link', '');
    END IF;
    RETURN made;
END $$;

CREATE FUNCTION link.note_subject() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    made bigint := link.revise();
    ids text[];
BEGIN
    IF TG_TABLE_NAME IN ('people', 'passes') THEN
        ids := ARRAY[OLD.id, NEW.id];
    ELSIF TG_TABLE_NAME IN ('visitors', 'pass_doors') THEN
        ids := ARRAY[OLD.pass_id, NEW.pass_id];
    ELSIF TG_TABLE_NAME = 'templates' THEN
        ids := ARRAY(SELECT person_id FROM public.faces WHERE id = coalesce(NEW.face_id, OLD.face_id));
    ELSE
        ids := ARRAY[OLD.person_id, NEW.person_id];
    END IF;
    INSERT INTO link.changed SELECT DISTINCT id, made FROM unnest(ids) id WHERE id IS NOT NULL
    ON CONFLICT (id) DO UPDATE SET revision = made WHERE changed.revision <> made;
    RETURN NULL;
END $$;

-- For the small tables, which a host reads whole at each revision.
CREATE FUNCTION link.note_change() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    PERFORM link.revise();
    RETURN NULL;
END $$;

-- A waiting batch may hold the erased person's picture. Its host sends it again without.
-- So may a live view, which stays for as long as no service runs to clear it.
CREATE FUNCTION link.note_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('link.erasing', true) IS DISTINCT FROM 'yes' THEN
        PERFORM link.revise(), set_config('link.erasing', 'yes', true);
        UPDATE link.state SET erasures = DEFAULT;
        DELETE FROM link.mailboxes;
        DELETE FROM link.pictures
        WHERE ctid = ANY (ARRAY(SELECT ctid FROM link.pictures FOR UPDATE SKIP LOCKED));
    END IF;
    RETURN NULL;
END $$;

-- TRUNCATE names no rows, so every host must copy afresh.
CREATE FUNCTION link.forget_history() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    made bigint := link.revise();
BEGIN
    DELETE FROM link.history WHERE revision < made;
    UPDATE link.state SET erasures = DEFAULT;
    RETURN NULL;
END $$;

DO $$
DECLARE
    name text;
    of_subjects text[] :=
        '{people, names, memberships, cards, faces, templates, passes, visitors, pass_doors}';
BEGIN
    FOREACH name IN ARRAY of_subjects || '{doors, rules, holidays, host_doors}' LOOP
        EXECUTE format(
            'CREATE TRIGGER link_change AFTER INSERT OR UPDATE OR DELETE ON public.%I FOR EACH ROW '
            'EXECUTE FUNCTION link.%I()',
            name, CASE WHEN name = ANY (of_subjects) THEN 'note_subject' ELSE 'note_change' END
        );
        EXECUTE format(
            'CREATE TRIGGER link_truncation AFTER TRUNCATE ON public.%I '
            'EXECUTE FUNCTION link.forget_history()',
            name
        );
    END LOOP;
END $$;

CREATE TRIGGER link_terms AFTER INSERT OR UPDATE ON public.facts
FOR EACH ROW WHEN (NEW.name = 'terms_for_hosts') EXECUTE FUNCTION link.note_change();

CREATE TRIGGER link_erasure AFTER DELETE ON public.people FOR EACH ROW EXECUTE FUNCTION link.note_erasure();
