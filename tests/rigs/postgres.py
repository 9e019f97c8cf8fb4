"""The benchmark's PostgreSQL server, with a password that tests can look for. They skip without it."""

from accessctl.bench.hosts import cluster
from accessctl.bench.hosts.cluster import OWNER as OWNER
from accessctl.bench.hosts.cluster import name_in as name_in
from accessctl.errors import UserError
from tests.support import require

PASSWORD = "swordfish-of-the-tests"


def programs():
    try:
        return cluster.programs()
    except UserError as missing:
        return require(False, str(missing))


class Cluster(cluster.Cluster):
    def __init__(self, tls=False, **settings):
        programs()
        super().__init__(tls, **settings)
        self.password = PASSWORD
