from types import SimpleNamespace

import pytest

from accessctl.service import fetcher as module
from accessctl.service.fetcher import Fetcher
from accessctl.site.models import networks


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(module, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


def test_nothing_is_fetched_unless_the_caller_and_the_config_both_want_it(site, mirror):
    site.config_file.write_text("networks.download = 'on_request'")
    fetcher = Fetcher(site, [mirror.publish("A")])
    fetcher.fetch_automatically()
    fetcher.step()
    assert mirror.asked == []
    fetcher.request()
    fetcher.step()
    assert fetcher.missing() == []


def test_a_new_fetcher_is_idle(site, mirror):
    Fetcher(site, [mirror.publish("A")]).step()
    assert mirror.asked == []


def test_failures_are_retried_ever_more_slowly_and_said_once(site, mirror, clock, caplog):
    fetcher = Fetcher(site, [mirror.publish("A")])
    data, tries = mirror.files.pop("A.onnx"), []
    fetcher.fetch_automatically()
    for clock.now in range(0, 12_000, 30):
        fetcher.step()
        if len(mirror.asked) > len(tries):
            tries.append(clock.now)
    assert tries == [0, 30, 90, 210, 450, 930, 1890, 3810, 7410, 11_010]
    assert ("404" in fetcher.state.error, caplog.text.count("could not be downloaded")) == (True, 1)
    mirror.files["A.onnx"] = data
    clock.now += 3600
    fetcher.step()
    assert (fetcher.missing(), fetcher.state.error, fetcher.will_retry) == ([], None, False)


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_removed_network_stays_away_until_it_is_asked_for(site, mirror, clock, by_hand):
    removed, failing = mirror.publish("A", "gone" if by_hand else "good"), mirror.publish("B", "gone")
    fetcher = Fetcher(site, [removed, failing])
    fetcher.fetch_automatically()
    fetcher.step()
    if by_hand:
        networks.install(site, removed, mirror.files[removed.file])
        fetcher.step()
    (site.network_folder / removed.file).unlink()
    mirror.asked.clear()
    clock.now += 3600
    fetcher.step()
    assert mirror.asked == ["/gone/B.onnx"]
    fetcher.request()
    fetcher.step()
    assert mirror.asked[1].endswith("/A.onnx")


def test_a_folder_that_cannot_be_written_is_explained(site, mirror, monkeypatch):
    def full(*arguments):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(networks, "written_whole", full)
    fetcher = Fetcher(site, [mirror.publish("A")])
    fetcher.request()
    fetcher.step()
    assert "No space left on device" in fetcher.state.error
    assert not fetcher.state.running
