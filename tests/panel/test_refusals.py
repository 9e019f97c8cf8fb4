"""The log's answer to "Why was I refused?"."""

from accessctl.actor import COMMAND_LINE
from accessctl.site import log
from accessctl.site.people import erasure, people
from accessctl.store.events import EVERYTHING
from tests.panel.running import running


def test_an_unknown_visit_is_explained_and_only_admins_learn_the_nearest_member(enrolled_site):
    with running(enrolled_site) as panel:
        admin, viewer, event = panel.signed_in(), panel.signed_in("viewer"), panel.visit(26)
        for_admin, for_viewer = (client.get(f"/log/{event.number}").text for client in (admin, viewer))
        assert f"{event.score:.2f}, where {event.threshold:.2f} is needed" in for_viewer
        assert "If this was a member" in for_viewer
        assert (event.nearest in for_admin, event.nearest in for_viewer) == (True, False)
        for address in ("/log.csv", "/log"):
            assert event.nearest not in viewer.get(address).text
            assert viewer.get(address, params={"nearest": event.nearest}).status_code == 403
        assert event.nearest_id not in panel.script("viewer").get("/api/v1/events").text
        listed = {
            person.name
            for person in people.everybody(panel.site)
            if f'"/log/{event.number}"' in admin.get("/log", params={"nearest": person.name}).text
        }
        assert listed == {event.nearest}
        erasure.erase(panel.site, COMMAND_LINE, event.nearest_id)
        (kept,) = (entry for entry in log.everything(panel.site, EVERYTHING) if entry.id == event.id)
        assert (kept.nearest_id, kept.nearest) == (None, None)
