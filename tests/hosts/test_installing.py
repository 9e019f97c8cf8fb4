"""``sudo ./ctl install --join``, in a scratch root and against a real server."""

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.site.hosts import registry
from installer import steps
from installer.host import InstallError
from tests.installer.test_installer import checkout as checkout
from tests.installer.test_installer import host as host


def test_a_machine_joins_as_it_is_installed_and_again_with_a_new_code(building, host, checkout):
    code = registry.add(building.site, COMMAND_LINE, "north", ["lab"])
    with pytest.raises(InstallError, match="cut short"):
        steps.install(host, checkout, join_code=code[:-9])
    assert host.orders == []

    steps.install(host, checkout, join_code=code + "\n")
    assert host.running
    assert "[doors.lab]" in (host.site / "config.toml").read_text()
    joined = (host.site / "gallery/host.json").read_text()

    newer = registry.new_code(building.site, COMMAND_LINE, registry.named(building.site, "north").id)
    with pytest.raises(InstallError, match="password"):
        steps.install(host, checkout, join_code=code)
    assert host.running
    steps.install(host, checkout, join_code=newer)
    assert (host.site / "gallery/host.json").read_text() != joined
