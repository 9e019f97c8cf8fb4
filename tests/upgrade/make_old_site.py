"""Makes a site and a backup with the code of commit c7686c2, which must be first on the path.

    PYTHONPATH=OLD_CHECKOUT python make_old_site.py FOLDER [--no-faces]

``c7686c2.zip`` holds what ``--no-faces`` made. Its one photo is a pattern, since no face is committed.
"""

import io
import json
import sys
from contextlib import closing
from dataclasses import asdict
from datetime import date
from pathlib import Path

import numpy as np
from accessctl.access.rules import Mode
from accessctl.site.gallery import Gallery

from accessctl.config.hours import Hours
from accessctl.demo.visitors import orl_photo
from accessctl.site import (
    admins,
    backup,
    enrollment,
    entry,
    erasure,
    log,
    people,
    pins,
    portraits,
    retraining,
    rules,
    tokens,
    trail,
)
from accessctl.site.site import Site
from accessctl.site.sources import Source
from accessctl.store import events
from accessctl.store.admins import Role
from accessctl.store.events import Event, Kind, Outcome
from accessctl.vision.face import Face
from accessctl.vision.finder import find_faces
from accessctl.vision.photos import read_photo

PASSWORD = "four plain words here"


def pattern():
    """Noise, under the mean of many people's landmarks."""
    found = [
        find_faces(read_photo(io.BytesIO(orl_photo(n, 1).read_bytes())))[0] for n in (5, 6, 10, 11, 12, 16)
    ]
    noise = np.random.default_rng(0).integers(0, 256, (14, 12, 3), np.uint8).repeat(8, 0).repeat(8, 1)
    return Face(noise, np.mean([face.landmarks for face in found], axis=0))


def fill(site, with_faces):
    site.config_file.write_text('time_zone = "Europe/Prague"\n[doors.front]\n[doors.back]\n')
    gallery = Gallery(site)
    if with_faces:
        files = [enrollment.examine(gallery, Source.at(orl_photo(5, n))) for n in range(1, 8)]
    else:
        files = [enrollment.Examined("pattern", [enrollment.sample_of(gallery, portraits.pack(pattern()))])]
    enrollment.enroll(gallery, "Zoë", files, "reception")
    retraining.retrain(gallery)
    zoe, banned, visitor, gone = (
        people.named(site, "Zoë"),
        *(people.add(site, n) for n in ("Banned", "Visitor", "Gone")),
    )
    people.set_suspended(site, banned.id, True)
    people.set_validity(site, visitor.id, None, date(27, 1, 31))
    group = rules.add_group(site, "Cleaners")
    rules.add_rule(site, group, "back", Hours.parse("mon-fri 22:00-06:00"), True)
    rules.add_holiday(site, date(2030, 12, 24), "Christmas Eve")
    people.set_groups(site, visitor.id, [group])
    for person in (zoe, banned, gone):
        claim = Event("front", Kind.VISIT, Outcome.GRANTED, "recognized", person.id, True, 0.75)
        entry.decide(site, claim, portrait=lambda: portraits.pack(pattern()))
        trail.note(site, "Ada", "renamed", person.id)
    erasure.erase(site, gone.id)
    entry.set_mode(site, "back", Mode.LOCKDOWN)
    for name in ("Ada", "Grace"):
        admins.add(site, name, Role.ADMIN, PASSWORD)
    token = tokens.issue(site, "Script", Role.ENROLLER)
    trail.note(site, "Grace", "made an API token", detail="Script, as enroller")
    return {
        "password": PASSWORD,
        "pin": pins.issue_pin(site, zoe.id),
        "token": token,
        "kiosk": tokens.pair(site, tokens.offer_pairing(site, "Tablet", "front"))[1],
        "people": [asdict(person) for person in people.everybody(site)],
        "log": [log.as_row(event) for event in log.everything(site, events.EVERYTHING)],
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    with closing(Site(folder / "site")) as made:
        facts = fill(made, "--no-faces" not in sys.argv)
        backup.back_up(made, folder / "backup.zip")
    (folder / "facts.json").write_text(json.dumps(facts, default=str))
