import os

# Before NumPy and OpenCV load: the tests run side by side, a core each.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
# No test, and no process that a test starts, may download from another machine.
os.environ["ACCESSCTL_OFFLINE"] = "1"

import math
import shutil
from contextlib import closing
from functools import cached_property

import pytest
from hypothesis import settings

from accessctl.actor import COMMAND_LINE
from accessctl.service import stalls
from accessctl.site.site import Site

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")

MEMBERS = {"ORL 5": 5, "ORL 6": 6, "ORL 10": 10}


ON_BOTH_DATABASES = ("store", "site", "alerts", "invitations")
"""The folders whose tests get the ``site`` fixture once on SQLite and once on PostgreSQL."""


def pytest_addoption(parser):
    parser.addoption("--postgresql", action="store_true", help="put every test's `site` on PostgreSQL alone")


def pytest_generate_tests(metafunc):
    if "database_kind" not in metafunc.fixturenames or metafunc.definition.get_closest_marker("sqlite_only"):
        return
    if metafunc.config.getoption("--postgresql"):
        metafunc.parametrize("database_kind", ["postgresql"])
    elif metafunc.definition.path.relative_to(metafunc.config.rootpath).parts[1] in ON_BOTH_DATABASES:
        metafunc.parametrize("database_kind", ["sqlite", "postgresql"])


@pytest.fixture(autouse=True)
def _no_real_site(tmp_path, monkeypatch):
    monkeypatch.setenv("ACCESSCTL_SITE", str(tmp_path / "site"))


@pytest.fixture(autouse=True)
def _no_stalls_of_the_test_runner(monkeypatch):
    """A service in this process would take the runner's pauses for its own, and refuse orders after them."""
    monkeypatch.setattr(stalls, "_STALL_SECONDS", math.inf)


@pytest.fixture
def database_kind():
    return "sqlite"


@pytest.fixture
def site(tmp_path, database_kind, request):
    """An empty site. Its settings are read on first use, so a test can write ``site.config_file`` first."""
    if database_kind == "postgresql":
        request.getfixturevalue("_site_on_the_server")
    with closing(Site(tmp_path / "site")) as site:
        yield site


@pytest.fixture
def _site_on_the_server(tmp_path, postgres, request):
    """Tests write config.toml whole, so the address is given to the folder in another way."""
    is_enrolled = "enrolled_site" in request.fixturenames
    url = postgres.new_database(request.getfixturevalue("_enrolled_template" if is_enrolled else "_template"))
    address = cached_property(
        lambda site: url if site.folder == tmp_path / "site" else site.storage.read_url()
    )
    address.__set_name__(Site, "database_url")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Site, "database_url", address)
        yield
    postgres.drop_database(url)


@pytest.fixture(scope="session")
def _template(postgres):
    """The name of a database that has its tables. Copying one is much quicker than migrating."""
    from accessctl.store.postgres import PostgresDatabase

    with closing(PostgresDatabase(postgres.new_database())) as database:
        database.migrate()
    return database.address.parameters["dbname"]


@pytest.fixture(scope="session")
def _enrolled_template(postgres, _enrolled_database):
    from accessctl.store.postgres import PostgresDatabase
    from accessctl.store.sqlite import SqliteDatabase

    database = PostgresDatabase(postgres.new_database())
    with closing(database), closing(SqliteDatabase(_enrolled_database)) as file, file.read() as source:
        database.replace_with(source)
    return database.address.parameters["dbname"]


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
def enrolled_site(site, database_kind, _enrolled_database):
    """A site with ORL people 5, 6 and 10, each from their photos 1 to 7."""
    if database_kind == "sqlite":
        shutil.copy(_enrolled_database, site.database_file)
    return site


@pytest.fixture
def mirror():
    from tests.rigs.mirror import Mirror

    with Mirror() as mirror:
        yield mirror
