-- All that a host can write: its own rows in these tables. None of the site's tables is among them, and
-- the server waits for no row that a host can lock. A crash empties the unlogged ones, which loses nothing.

CREATE TABLE link.contacts (
    host_id text PRIMARY KEY,
    time timestamptz NOT NULL,
    release text NOT NULL,
    token text,  -- That of the revision which its copy has.
    report text,
    is_wiped boolean NOT NULL DEFAULT false
);

-- The rows of a host's outbox that follow the one with the token `after`, up to the one with `last`.
CREATE UNLOGGED TABLE link.mailboxes (
    host_id text PRIMARY KEY,
    after text,
    last text NOT NULL,
    erasures text NOT NULL,
    batch text NOT NULL CHECK (octet_length(batch) <= 8000000),
    time timestamptz NOT NULL DEFAULT clock_timestamp(),
    CHECK (length(concat(after, last, erasures)) <= 200)
);

CREATE UNLOGGED TABLE link.orders (
    id text PRIMARY KEY,
    host_id text NOT NULL,
    door text NOT NULL,
    actor text NOT NULL,
    during tstzrange NOT NULL
);

CREATE UNLOGGED TABLE link.watches (
    door text,
    is_full boolean,
    prompt text NOT NULL,
    during tstzrange NOT NULL,
    PRIMARY KEY (door, is_full)
);

CREATE UNLOGGED TABLE link.pictures (
    door text,
    is_full boolean,
    number bigint NOT NULL,
    time timestamptz NOT NULL,
    jpeg bytea NOT NULL CHECK (octet_length(jpeg) <= 2000000),
    scene text NOT NULL CHECK (octet_length(scene) <= 200000),
    PRIMARY KEY (door, is_full)
);
CREATE SEQUENCE link.picture_numbers;

-- A host of any release calls this first, so its arguments and its answer must never change.
-- It and `note_wiped` are all that a removed host may call.
CREATE FUNCTION link.hello(own_release text) RETURNS json LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    host public.hosts;
BEGIN
    SELECT * INTO host FROM public.hosts WHERE id = link.claimed_id();
    IF NOT FOUND THEN
        RETURN json_build_object('standing', 'unknown');
    ELSIF host.removed_at IS NOT NULL THEN
        RETURN json_build_object('standing', 'removed');
    END IF;
    INSERT INTO link.contacts (host_id, time, release)
    VALUES (host.id, clock_timestamp(), left(own_release, 100))
    ON CONFLICT (host_id) DO UPDATE SET time = excluded.time, release = excluded.release;
    RETURN json_build_object(
        'standing', 'member',
        'release', obj_description('link'::regnamespace, 'pg_namespace')::json ->> 'release',
        'locked_down', ARRAY(
            SELECT door FROM public.host_doors JOIN public.doors ON id = door
            WHERE host_id = host.id AND mode = 'lockdown'
        )
    );
END $$;

CREATE FUNCTION link.note_wiped() RETURNS void LANGUAGE plpgsql SECURITY DEFINER AS $$
BEGIN
    INSERT INTO link.contacts (host_id, time, release, is_wiped)
    SELECT id, clock_timestamp(), '', true FROM public.hosts
    WHERE id = link.claimed_id() AND removed_at IS NOT NULL
    ON CONFLICT (host_id) DO UPDATE SET time = excluded.time, is_wiped = true;
END $$;

-- Takes the host's report, and answers with what it must know or do. An order is deleted as it is given out.
CREATE FUNCTION link.report(place text, body text) RETURNS json LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    host text := link.caller();
    now timestamptz := clock_timestamp();
    taken json;
BEGIN
    IF octet_length(concat(place, body)) > 200000 THEN
        RAISE program_limit_exceeded;
    END IF;
    UPDATE link.contacts SET time = now, token = left(split_part(place, ' ', 1), 100), report = body
    WHERE host_id = host;
    IF NOT FOUND THEN
        RAISE object_not_in_prerequisite_state USING MESSAGE = 'the server was set up anew';
    END IF;
    WITH gone AS (DELETE FROM link.orders WHERE host_id = host AND during @> now RETURNING *)
    SELECT json_agg(r) INTO taken FROM (
        SELECT id, door, actor, extract(epoch FROM upper(during) - now) AS seconds_left FROM gone
    ) r;
    RETURN (
        SELECT json_build_object(
            'time', extract(epoch FROM now),
            'is_current', split_part(place, ' ', 1) = link.token(),
            'received', received,
            'waiting', (SELECT last FROM link.mailboxes WHERE host_id = host),
            'orders', coalesce(taken, '[]'),
            'alarms', ARRAY(
                SELECT json_build_array(door, alarms.name)
                FROM public.unacknowledged_alarms alarms JOIN public.host_doors USING (door)
                WHERE host_id = host
            ),
            'watches', ARRAY(
                SELECT json_build_array(door, is_full, prompt)
                FROM link.watches JOIN public.host_doors USING (door) WHERE host_id = host AND during @> now
            )
        ) FROM public.hosts WHERE id = host
    );
END $$;

-- False while the last batch is still waiting, if this one does not follow on from it, or if its host has
-- an erasure to carry out first.
CREATE FUNCTION link.deliver(after text, last text, erasures text, batch text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    host text := link.caller();
BEGIN
    INSERT INTO link.mailboxes
    SELECT host, deliver.after, deliver.last, deliver.erasures, deliver.batch FROM public.hosts
    WHERE id = host AND received IS NOT DISTINCT FROM deliver.after
        AND deliver.erasures = (SELECT state.erasures FROM link.state)
    ON CONFLICT DO NOTHING;
    RETURN FOUND;
END $$;

-- False once nobody watches that door, and for a door that is not the caller's.
CREATE FUNCTION link.show(at_door text, in_full boolean, new_jpeg bytea, new_scene text) RETURNS boolean
LANGUAGE plpgsql SECURITY DEFINER AS $$
DECLARE
    host text := link.caller();
BEGIN
    INSERT INTO link.pictures
    SELECT door, is_full, nextval('link.picture_numbers'), clock_timestamp(), new_jpeg, new_scene
    FROM link.watches JOIN public.host_doors USING (door)
    WHERE host_id = host AND door = at_door AND is_full = in_full AND during @> clock_timestamp()
    ON CONFLICT (door, is_full) DO UPDATE
    SET number = excluded.number, time = excluded.time, jpeg = excluded.jpeg, scene = excluded.scene;
    RETURN FOUND;
END $$;
