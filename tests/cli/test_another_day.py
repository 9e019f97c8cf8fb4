"""The whole product at its default settings: a real stream, fetched networks, and photos from another day.

The photos and clips are NUAA's (Tan, Li, Liu and Jiang, 2010). A file name's fourth part is its sitting.
"""

import json
import subprocess
import sys

import pytest

from accessctl.published import NETWORKS
from accessctl.site.models.models import load_model
from accessctl.site.people import people
from accessctl.store import faces
from tests.rigs.servers import RtspServer
from tests.support import shared, wait_until

MEMBERS = ("0001", "0002", "0004", "0005", "0007")
RUN = ["timeout", "300", sys.executable, "-m", "accessctl", "run", "--json"]


@pytest.mark.parametrize(
    "clip", ["0004_01_06_03", "0007_01_05_03", "0010_01_05_03", "0011_01_07_03", "0012_01_07_03"]
)
def test_members_from_another_day_get_in_and_strangers_do_not(cli, site, mirror, tmp_path, clip):
    visitor, server = clip[:4], RtspServer(tmp_path)
    for member in MEMBERS:
        photos = shared(f"faces/door/nuaa/enroll/{member}")
        assert {path.name.split("_")[3] for path in photos.iterdir()} == {"01"}
        assert cli("enroll", member, photos).code == 0
    mirror.publish_the_real_ones()
    site.config_file.write_text(
        f"panel.port = 0\nnetworks.mirror = '{mirror.url}/good'\ndoors.front.camera = '{server.url}'"
    )
    with (
        server.serving(),
        subprocess.Popen(RUN, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as door,
    ):
        try:
            assert any("Fetched" in line for line in door.stderr)
            version = load_model(site).template_version
            wait_until(lambda: has_new_templates(site, version), 120)
            with server.playing(shared(f"faces/clips/live/{clip}.mp4")):
                visits = visits_until_settled(door.stdout, visitor in MEMBERS)
        finally:
            door.terminate()
    assert len(mirror.asked) == len(NETWORKS) and "SFace" in visits[-1]["decided_by"]
    if visitor in MEMBERS:
        assert [(visit["person"], visit["relay"]) for visit in visits if visit["granted"]] == [
            (visitor, "fired")
        ]
    else:
        assert [(visit["granted"], visit["reason"]) for visit in visits] == [(False, "unknown")]


def has_new_templates(site, version):
    """Whether the service has made every face's template again, for the network that it fetched."""
    ids = [person.id for person in people.everybody(site)]
    with site.db.read() as connection:
        return all(template for _, _, template in faces.templates_of(connection, ids, version))


def visits_until_settled(lines, is_member):
    """A member may need a second try. A stranger who stays is logged only once."""
    visits = []
    for event in map(json.loads, lines):
        if event["kind"] == "visit":
            visits.append(event)
            if event["granted"] or not is_member:
                break
    return visits
