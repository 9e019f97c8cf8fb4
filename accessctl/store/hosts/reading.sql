-- All that a host can read. Its role has no right on any table, and may only call functions marked
-- SECURITY DEFINER. Each finds the caller by the role that logged in, which no argument can change.

CREATE TABLE link.files (sha256 text PRIMARY KEY, content bytea NOT NULL);

CREATE FUNCTION link.caller() RETURNS text LANGUAGE plpgsql STABLE AS $$
DECLARE
    host text := (SELECT id FROM public.hosts WHERE id = link.claimed_id() AND removed_at IS NULL);
BEGIN
    IF host IS NULL THEN
        RAISE insufficient_privilege;
    END IF;
    RETURN host;
END $$;

CREATE FUNCTION link.claimed_id() RETURNS text LANGUAGE sql STABLE
RETURN CASE WHEN starts_with(session_user::text, 'accessctl_host_') THEN substr(session_user::text, 16) END;

-- Not a view, which would keep a migration from changing these tables.
CREATE FUNCTION link.rules_of(host text)
RETURNS TABLE (id text, group_id text, door text, hours text, on_holidays boolean)
LANGUAGE sql STABLE AS $$
    SELECT DISTINCT rules.id, group_id, rules.door, hours, on_holidays FROM public.host_doors
    JOIN public.doors ON doors.id = host_doors.door
    JOIN public.rules ON rules.door = doors.id OR rules.door IS NULL AND doors.shares_rules
    WHERE host_id = host
$$;

-- What differs from the copy that was made at `place`: the rows of the small tables, and those of each person
-- or pass in `subjects`. A place is a revision's token, a scope, and the groups that were admitted then.
-- If the token or the scope is unknown, `subjects` is null and the rows are everybody's.
-- STABLE gives all its queries one view of the database. Every host calls it at once after each change, so it
-- is planned once for a connection, and by the indexes even if the tables were empty then.
CREATE FUNCTION link.changes(place text) RETURNS json LANGUAGE plpgsql STABLE SECURITY DEFINER
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET jit = off AS $$
DECLARE
    host text := link.caller();
    terms json := (SELECT value FROM public.facts WHERE name = 'terms_for_hosts');
    model text := terms ->> 'template_version';
    own_doors text[] := ARRAY(SELECT door FROM public.host_doors WHERE host_id = host ORDER BY 1);
    admitted text[] := ARRAY(SELECT DISTINCT group_id FROM link.rules_of(host) ORDER BY 1);
    -- With other doors or templates, the host needs rows that have not changed.
    scope text := md5(concat(own_doors, model));
    admitted_then text[] := string_to_array(split_part(place, ' ', 3), ',');
    come_or_gone text[] := ARRAY(
        SELECT id FROM unnest(admitted || admitted_then) id GROUP BY id HAVING count(*) = 1
    );
    since bigint := (
        SELECT revision FROM link.history
        WHERE token = split_part(place, ' ', 1) AND split_part(place, ' ', 2) = scope
    );
    subjects text[];
    members text[];
    guests text[];
BEGIN
    IF since IS NULL THEN
        members := ARRAY(SELECT DISTINCT person_id FROM public.memberships WHERE group_id = ANY (admitted));
        guests := ARRAY(SELECT DISTINCT pass_id FROM public.pass_doors WHERE door = ANY (own_doors));
    ELSE
        subjects := ARRAY(
            SELECT id FROM link.changed WHERE revision > since
            UNION SELECT person_id FROM public.memberships WHERE group_id = ANY (come_or_gone)
        );
        members := ARRAY(
            SELECT DISTINCT person_id FROM public.memberships
            WHERE person_id = ANY (subjects) AND group_id = ANY (admitted)
        );
        guests := ARRAY(
            SELECT DISTINCT pass_id FROM public.pass_doors
            WHERE pass_id = ANY (subjects) AND door = ANY (own_doors)
        );
    END IF;
    RETURN json_build_object(
        'place', concat_ws(' ', link.token(), scope, array_to_string(admitted, ',')),
        'erasures', (SELECT erasures FROM link.state),
        'terms', terms,
        'subjects', subjects,
        'rows', json_build_object(
            'doors', (SELECT json_agg(r) FROM (
                SELECT id, mode, mode_changes, shares_rules, open_until
                FROM public.doors WHERE id = ANY (own_doors)
            ) r),
            'groups', (SELECT json_agg(r) FROM (SELECT id, id AS key FROM unnest(admitted) id) r),
            'rules', (SELECT json_agg(r ORDER BY id) FROM link.rules_of(host) r),
            'holidays', (SELECT json_agg(r) FROM (SELECT day FROM public.holidays) r),
            'people', (SELECT json_agg(r) FROM (
                SELECT id, suspended, lapsed_at, valid_from, valid_from_time, valid_until, valid_until_time,
                    pin_number, pin_hash
                FROM public.people WHERE id = ANY (members)
            ) r),
            'names', (SELECT json_agg(r) FROM (
                SELECT person_id, name FROM public.names WHERE person_id = ANY (members)
            ) r),
            'memberships', (SELECT json_agg(r) FROM (
                SELECT person_id, group_id FROM public.memberships
                WHERE person_id = ANY (members) AND group_id = ANY (admitted)
            ) r),
            'cards', (SELECT json_agg(r) FROM (
                SELECT id, person_id, number, revoked_at FROM public.cards WHERE person_id = ANY (members)
            ) r),
            -- The digest changes whenever the template is written, and costs no reading of it.
            'faces', (SELECT json_agg(r) FROM (
                SELECT id, person_id, created_at, version || ' ' || templates.xmin AS digest
                FROM public.faces JOIN public.templates ON face_id = id AND version = model
                WHERE person_id = ANY (members)
            ) r),
            'passes', (SELECT json_agg(r) FROM (
                SELECT id, starts_at, ends_at, hours, pin_number, pin_hash, qr_digest, revoked_at
                FROM public.passes WHERE id = ANY (guests)
            ) r),
            'visitors', (SELECT json_agg(r) FROM (
                SELECT pass_id, name FROM public.visitors WHERE pass_id = ANY (guests)
            ) r),
            'pass_doors', (SELECT json_agg(r) FROM (
                SELECT pass_id, door FROM public.pass_doors
                WHERE pass_id = ANY (guests) AND door = ANY (own_doors)
            ) r)
        )
    );
END $$;

-- As stored, with their padding.
CREATE FUNCTION link.templates(face_ids text[], model text) RETURNS TABLE (face text, content bytea)
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
DECLARE
    host text := link.caller();
    admitted text[] := ARRAY(SELECT group_id FROM link.rules_of(host));
BEGIN
    RETURN QUERY
    SELECT id::text, template FROM public.faces JOIN public.templates ON face_id = id AND version = model
    WHERE id = ANY (face_ids) AND EXISTS (
        SELECT FROM public.memberships WHERE person_id = faces.person_id AND group_id = ANY (admitted)
    );
END $$;

CREATE FUNCTION link.file_part(checksum text, start int, size int) RETURNS bytea
LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    PERFORM link.caller();
    RETURN (SELECT substr(content, start + 1, size) FROM link.files WHERE sha256 = checksum);
END $$;
ALTER TABLE link.files ALTER content SET STORAGE EXTERNAL;  -- Not compressed, so that a part is read alone.

-- Which of these people are no longer on record.
CREATE FUNCTION link.erased(person_ids text[]) RETURNS text[] LANGUAGE plpgsql STABLE SECURITY DEFINER AS $$
BEGIN
    PERFORM link.caller();
    RETURN ARRAY(
        SELECT one FROM unnest(person_ids) one WHERE NOT EXISTS (SELECT FROM public.people WHERE id = one)
    );
END $$;
