import pytest

from accessctl.site.hosts import link, session
from tests.hosts.rig import Building
from tests.rigs.postgres import Cluster


@pytest.fixture(scope="package")
def cluster():
    with Cluster(tls=True) as cluster:
        yield cluster


@pytest.fixture
def building(cluster, tmp_path, monkeypatch):
    monkeypatch.setattr(session, "TURN_SECONDS", 0.02)
    monkeypatch.setattr(session, "REPORT_SECONDS", 0.1)
    monkeypatch.setattr(link, "RETRY_SECONDS", 0.05)
    with Building(cluster, tmp_path) as building:
        yield building


@pytest.fixture
def host(building):
    """A host with the door ``lab``, which follows the rules for every door."""
    host = building.add_host("lab")
    building.settle()
    return host
