import base64
import socket
import threading
import zipfile
from contextlib import closing

import pytest

from accessctl.actor import COMMAND_LINE
from accessctl.errors import UserError
from accessctl.site.models import download, networks
from accessctl.site.site import Site
from accessctl.site.upkeep import backup
from accessctl.site.upkeep.restore import restore
from tests.support import free_port

ELSEWHERE = "https://publisher.invalid"


def test_fetching_reports_progress_and_happens_once(site, mirror):
    wanted, steps = [mirror.publish("A"), mirror.publish("B", "moved")], []
    assert networks.fetch(site, None, lambda *step: steps.append(step), wanted) == wanted
    assert networks.missing(site, wanted) == []
    assert (steps[0], steps[-1], steps == sorted(steps), len(set(steps)) > 3) == (
        (0, 400),
        (400, 400),
        True,
        True,
    )
    mirror.asked.clear()
    assert (networks.fetch(site, networks=wanted), mirror.asked) == ([], [])


def test_a_damaged_copy_is_fetched_again(site, mirror):
    wanted = [mirror.publish("A")]
    networks.fetch(site, networks=wanted)
    (site.network_folder / "A.onnx").write_bytes(bytes(wanted[0].size))
    assert networks.missing(site, wanted) == wanted == networks.fetch(site, networks=wanted)
    assert networks.missing(site, wanted) == []


def test_mirrors_are_tried_in_order_until_one_has_the_right_file(site, mirror):
    network = mirror.publish("A", "gone", "altered", "good", "unneeded")
    assert networks.fetch(site, networks=[network]) == [network]
    assert mirror.asked == ["/gone/A.onnx", "/altered/A.onnx", "/good/A.onnx"]


@pytest.mark.parametrize(
    ("manner", "said"),
    [
        ("gone", "answered 404 Not Found"),
        ("altered", "sent a different file"),
        ("endless", "sent a different file"),
        ("cut", "broke off"),
        ("circular", "redirects without end"),
        ("silent", "did not answer"),
        ("trickling-headers", "did not answer"),
        ("trickling", "is too slow"),
    ],
)
def test_a_bad_server_is_given_up_and_leaves_no_file(site, mirror, monkeypatch, manner, said):
    if manner.startswith(("silent", "trickling")):
        monkeypatch.setattr(download, "STALL_TIMEOUT", 1)
    with pytest.raises(networks.FetchError, match=f"{said}.*model fetch --from FOLDER\n.*/A.onnx"):
        networks.fetch(site, networks=[mirror.publish("A", manner)])
    assert list(site.network_folder.glob("*")) == []


def test_a_hung_name_look_up_is_given_up_once_for_all_of_its_files(site, mirror, monkeypatch):
    wanted, looked_up, over = [mirror.publish("A"), mirror.publish("B")], [], threading.Event()

    def hang(host, *arguments, **options):
        looked_up.append(host)
        over.wait()
        raise socket.gaierror

    monkeypatch.setattr(socket, "getaddrinfo", hang)
    monkeypatch.setattr(download, "STALL_TIMEOUT", 1)
    with pytest.raises(networks.FetchError, match=r"A, B could not be downloaded: \S+ did not answer\."):
        networks.fetch(site, networks=wanted)
    over.set()
    assert len(looked_up) == 1


def test_one_failure_does_not_stop_the_rest(site, mirror):
    lost, found = mirror.publish("A", f"http://127.0.0.1:{free_port()}"), mirror.publish("B")
    with pytest.raises(networks.FetchError, match=r"^A could not .* cannot be reached") as failure:
        networks.fetch(site, networks=[lost, found])
    assert (failure.value.fetched, networks.missing(site, [lost, found])) == ([found], [lost])


def test_a_sites_own_mirror_replaces_the_publishers_and_keeps_its_password(site, mirror):
    site.config_file.write_text(f"networks.mirror = '{mirror.url.replace('//', '//me:hush@')}/ours/'")
    wanted = [mirror.publish("A", "theirs"), mirror.publish("B", "theirs")]
    del mirror.files["B.onnx"]
    with pytest.raises(networks.FetchError, match=r"the mirror in config\.toml answered 404") as failure:
        networks.fetch(site, networks=wanted)
    assert mirror.asked == ["/ours/A.onnx", "/ours/B.onnx"]
    assert mirror.authorization == f"Basic {base64.b64encode(b'me:hush').decode()}"
    assert "hush" not in str(failure.value)


@pytest.mark.parametrize("address", ["", "files.example.org", "ftp://files.example.org", "/media/stick"])
def test_a_mirror_must_be_a_web_address(site, address):
    site.config_file.write_text(f"networks.mirror = '{address}'")
    with pytest.raises(UserError, match=r"networks\.mirror: should be a folder's address"):
        networks.fetch(site)


def test_a_site_that_never_downloads_is_told_where_the_files_are(site, mirror):
    site.config_file.write_text("networks.download = 'never'")
    with pytest.raises(networks.FetchError, match=f"--from FOLDER\n  {mirror.url}/good/A.onnx"):
        networks.fetch(site, networks=[mirror.publish("A")])
    assert mirror.asked == []


def test_offline_mode_stops_direct_and_redirected_requests_to_other_machines(site, mirror, monkeypatch):
    resolve, looked_up = socket.getaddrinfo, []

    def only_this_machine(host, *arguments, **options):
        looked_up.append(host)
        if host != "127.0.0.1":
            raise socket.gaierror
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_this_machine)
    monkeypatch.setenv("no_proxy", "*")
    mirror.redirect_to = ELSEWHERE
    wanted = [mirror.publish("A", ELSEWHERE, "moved")]
    with pytest.raises(networks.FetchError, match="ACCESSCTL_OFFLINE"):
        networks.fetch(site, networks=wanted)
    assert looked_up == ["127.0.0.1"]
    monkeypatch.delenv(download.OFFLINE_VARIABLE)
    with pytest.raises(networks.FetchError, match=r"publisher\.invalid cannot be reached"):
        networks.fetch(site, networks=wanted)
    assert looked_up.count("publisher.invalid") == 2


def test_a_folder_is_searched_by_checksum_and_what_it_lacks_is_named(site, mirror, tmp_path):
    wanted = [mirror.publish(name) for name in "ABC"]
    (stick := tmp_path / "stick" / "downloads").mkdir(parents=True)
    (stick / "renamed (1).bin").write_bytes(mirror.files["A.onnx"])
    (stick / "B.onnx").write_bytes(mirror.files["B.onnx"][::-1])
    with pytest.raises(networks.FetchError, match=r"no intact copy of B, C\."):
        networks.fetch(site, stick.parent, networks=wanted)
    assert (networks.missing(site, wanted), mirror.asked) == (wanted[1:], [])
    with pytest.raises(UserError, match="There is no folder"):
        networks.fetch(site, stick / "B.onnx", networks=wanted)


def test_only_the_pinned_bytes_are_installed(site, mirror):
    with pytest.raises(UserError, match="not the published A file"):
        networks.install(site, mirror.publish("A"), b"something else")
    assert not site.network_folder.exists()


def test_a_restore_brings_intact_networks_and_takes_none_away(site, mirror, tmp_path, monkeypatch):
    saved, altered, newer = wanted = [mirror.publish(name) for name in "ABC"]
    for module in ("archive", "restore"):
        monkeypatch.setattr(f"accessctl.site.upkeep.{module}.NETWORKS", wanted)
    networks.fetch(site, networks=[saved])
    backup.back_up(site, COMMAND_LINE, tmp_path / "saved.zip")
    with zipfile.ZipFile(tmp_path / "saved.zip", "a") as archive:
        archive.writestr(f"published/{altered.file}", bytes(altered.size))
    with closing(Site(tmp_path / "new")) as new:
        networks.fetch(new, networks=[newer])
        restore(new, COMMAND_LINE, tmp_path / "saved.zip")
        assert sorted(path.name for path in new.network_folder.iterdir()) == [saved.file, newer.file]
        assert networks.missing(new, wanted) == [altered]
