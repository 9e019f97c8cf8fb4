import os
import subprocess
import sys

from accessctl.bench.speed.workbench import Workbench
from accessctl.demo.stage import staged_site
from accessctl.progress import unwatched
from accessctl.published import NETWORKS
from accessctl.site.models import networks
from tests.faces import photo_path
from tests.support import shared

RUN = ["timeout", "100", sys.executable, "-m", "accessctl", "run"]
NO_DEVICES = 'panel.port = 0\ndoors.front.camera = "absent.mp4"\n'


def states(result):
    return {row["state"] for row in result.rows}


def test_fetch_from_a_folder(cli, enrolled_site):
    result = cli("model", "fetch", "--from", shared("models"), "--json")
    assert (result.code, states(result), len(result.rows)) == (0, {"fetched"}, len(NETWORKS))
    assert states(cli("model", "fetch", "--json")) == {"present"}
    assert cli("identify", "--json", photo_path(5, 8)).rows[0]["person"] == "ORL 5"


def test_a_failed_download_says_what_to_do_and_leaves_the_model_working(cli, enrolled_site, mirror):
    enrolled_site.config_file.write_text(f"networks.mirror = '{mirror.url}/gone'")
    result = cli("model", "fetch", "--json")
    assert (result.code, states(result)) == (1, {"missing"})
    assert "model fetch --from FOLDER" in result.err
    assert cli("identify", "--json", photo_path(5, 8)).rows[0]["person"] == "ORL 5"


def test_run_fetches_in_the_background(site, mirror):
    mirror.publish_the_real_ones()
    site.config_file.write_text(f"{NO_DEVICES}networks.mirror = '{mirror.url}/held'")
    with subprocess.Popen(RUN, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as service:
        assert any("Panel: " in line for line in service.stderr)
        mirror.released.set()
        assert any("Fetched" in line for line in service.stderr)
        service.terminate()
    assert networks.missing(site) == []


def test_run_with_the_default_settings_asks_no_publisher_during_tests(site, mirror):
    site.config_file.write_text(NO_DEVICES)
    # Were a request made, it would end at this proxy.
    environment = os.environ | {"https_proxy": mirror.url, "no_proxy": ""}
    with subprocess.Popen(
        RUN, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as service:
        said = next(line for line in service.stderr if "could not be downloaded" in line)
        service.terminate()
    assert ("ACCESSCTL_OFFLINE" in said, mirror.asked) == (True, [])


def test_the_sites_of_the_demo_and_the_benchmarks_never_download(tmp_path):
    with staged_site(unwatched) as stage:
        assert stage.service.site.settings.networks.download == "never"
    photos = photo_path(1, 1).parents[1]
    with Workbench(photos, [], shared("models"), tmp_path).site(0) as site:
        assert site.settings.networks.download == "never"
