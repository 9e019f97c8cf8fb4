import os

# Before NumPy and OpenCV load: the tests run side by side, a core each.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
# No test, and no process that a test starts, may download from another machine.
os.environ["ACCESSCTL_OFFLINE"] = "1"

import shutil
from contextlib import closing

import pytest
from hypothesis import settings

from accessctl.actor import COMMAND_LINE
from accessctl.site.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

MEMBERS = {"ORL 5": 5, "ORL 6": 6, "ORL 10": 10}


@pytest.fixture(autouse=True)
def _no_real_site(tmp_path, monkeypatch):
    monkeypatch.setenv("ACCESSCTL_SITE", str(tmp_path / "site"))


@pytest.fixture
def site(tmp_path):
    """An empty site. Its settings are read on first use, so a test can write ``site.config_file`` first."""
    with closing(Site(tmp_path / "site")) as site:
        yield site


@pytest.fixture(scope="session")
def postgres():
    """A server that tests share, and so must not stop."""
    from tests.rigs.postgres import Cluster

    with Cluster() as cluster:
        yield cluster


@pytest.fixture
def postgres_url(postgres):
    """The address of an empty database."""
    yield (url := postgres.new_database())
    postgres.drop_database(url)


@pytest.fixture
def postgres_site(tmp_path, postgres_url):
    """An empty site whose config.toml names a database on the server."""
    with closing(Site(tmp_path / "site")) as site:
        site.config_file.write_text(f'database = "{postgres_url}"\n{site.config_file.read_text()}')
        yield site


@pytest.fixture(scope="session")
def _enrolled_database(tmp_path_factory):
    from accessctl.site.enrollment.folders import enroll_many
    from accessctl.site.models.gallery import LiveGallery
    from accessctl.site.sources import Source
    from tests.faces import photo_path

    photos = [(name, [Source.at(photo_path(n, k)) for k in range(1, 8)]) for name, n in MEMBERS.items()]
    with closing(Site(tmp_path_factory.mktemp("enrolled"))) as site:
        assert all(receipt.accepted for receipt in enroll_many(LiveGallery(site), COMMAND_LINE, photos))
    return site.database_file


@pytest.fixture
def enrolled_site(site, _enrolled_database):
    """A site with ORL people 5, 6 and 10, each from their photos 1 to 7."""
    shutil.copy(_enrolled_database, site.database_file)
    return site


@pytest.fixture
def mirror():
    from tests.rigs.mirror import Mirror

    with Mirror() as mirror:
        yield mirror
