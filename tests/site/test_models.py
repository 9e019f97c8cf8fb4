import hashlib
import http.server
import shutil
import threading

import pytest

from accessctl.errors import UserError
from accessctl.recognition import sface
from accessctl.recognition.model import built_in_model, load_model, model_stamp
from accessctl.site import models
from accessctl.site.gallery import LiveGallery
from accessctl.site.photo_sets import read_sets
from accessctl.site.site import Site
from tests.faces import PEOPLE, face, photo_path
from tests.support import shared


def labelled(folder, people, numbers=range(1, 5)):
    """Maps each folder's name to the person whose photos it gets."""
    for name, person in people.items():
        (folder / name).mkdir(parents=True)
        for number in numbers:
            shutil.copy(photo_path(person, number), folder / name)
    return read_sets(folder)


@pytest.fixture(scope="module")
def sets(tmp_path_factory):
    return labelled(tmp_path_factory.mktemp("photos"), {str(person): person for person in PEOPLE[-6:]})


@pytest.fixture(scope="module")
def network():
    return shared("models/mobilefacenet.onnx")


@pytest.fixture(scope="module")
def _added(tmp_path_factory, network, sets):
    site = Site(tmp_path_factory.mktemp("added"))
    models.add_file(site, network, sets)
    return site.model_folder


@pytest.fixture
def fused_site(enrolled_site, _added):
    shutil.copytree(_added, enrolled_site.model_folder)
    return enrolled_site


def test_an_added_network_takes_part_until_it_is_removed(fused_site):
    gallery = LiveGallery(fused_site)
    assert gallery.edition.model.calibration.embedding.levels == "0..255"
    assert gallery.edition.model.template_version != built_in_model().template_version
    match = gallery.match(face(5, 9))
    assert match.person
    assert match.decided_by == "B-LRC-iDEF+mobilefacenet"
    assert not any(gallery.match(face(person, 9)).person for person in PEOPLE[3:])

    assert models.remove(fused_site)
    assert gallery.model_changed()
    gallery.rebuild()
    assert (gallery.match(face(5, 9)).person, gallery.match(face(5, 9)).decided_by) == (
        match.person,
        "B-LRC-iDEF",
    )
    assert not models.remove(fused_site)


@pytest.mark.parametrize("pattern", ["*.onnx", "*.json"])
@pytest.mark.parametrize("harm", ["delete", "cut short"])
def test_a_missing_or_damaged_file_is_an_error_and_no_downgrade(fused_site, pattern, harm):
    (file,) = fused_site.model_folder.glob(pattern)
    stamp = model_stamp(fused_site.model_folder)
    file.unlink() if harm == "delete" else file.write_bytes(file.read_bytes()[:-20])
    assert model_stamp(fused_site.model_folder) != stamp
    with pytest.raises(UserError, match="model remove"):
        load_model(fused_site.model_folder)
    models.remove(fused_site)
    assert load_model(fused_site.model_folder) is built_in_model()


def test_what_is_no_face_network_changes_nothing(site, sets, tmp_path):
    import onnx
    from onnx import helper

    pixels = helper.make_tensor_value_info("in", onnx.TensorProto.FLOAT, [1, 3, 112, 112])
    vector = helper.make_tensor_value_info("out", onnx.TensorProto.FLOAT, [1, 3, 4, 4])
    pool = helper.make_node("AveragePool", ["in"], ["out"], kernel_shape=[28, 28], strides=[28, 28])
    onnx.save(
        helper.make_model(helper.make_graph([pool], "blur", [pixels], [vector])), tmp_path / "blur.onnx"
    )
    (tmp_path / "text.onnx").write_text("<html>Not found</html>")
    (tmp_path / "empty.onnx").touch()
    for name, given, complaint in [
        ("blur", sets, "does not tell these people apart"),
        ("blur", [], "--calibrate-on"),
        ("text", sets, "Not an ONNX face embedding"),
        ("empty", sets, "Not an ONNX face embedding"),
        ("absent", sets, "is not a file"),
    ]:
        with pytest.raises(UserError, match=complaint):
            models.add_file(site, tmp_path / f"{name}.onnx", given)
    assert model_stamp(site.model_folder) == ()


@pytest.fixture
def publisher(monkeypatch, network):
    """Serves the test network where SFace is expected."""

    class Files(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=network.parent)

    with http.server.HTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(sface, "URL", f"http://127.0.0.1:{server.server_port}/{network.name}")
        yield
        server.shutdown()


def test_a_download_is_used_only_if_its_checksum_is_the_pinned_one(site, publisher, network, monkeypatch):
    with pytest.raises(UserError, match="not the expected SFace"):
        models.add_sface(site, [])
    assert model_stamp(site.model_folder) == ()

    checksum = hashlib.sha256(network.read_bytes()).hexdigest()
    monkeypatch.setattr(sface, "FILE", sface.FILE.model_copy(update={"sha256": checksum}))
    models.add_sface(site, [])
    assert load_model(site.model_folder).calibration.embedding.name == "SFace"

    monkeypatch.setattr(sface, "URL", sface.URL + ".gone")
    with pytest.raises(UserError, match="404"):
        models.add_sface(site, [])


def test_a_few_easy_people_cannot_lower_a_bar(site, sets):
    fitted, shipped = models.calibrate(site, sets), built_in_model().calibration
    assert load_model(site.model_folder).calibration == fitted
    assert load_model(site.model_folder).template_version == built_in_model().template_version
    assert all(
        getattr(fitted, name).alone >= getattr(shipped, name).alone for name in ("bare", "lower", "eyes")
    )


def test_look_alike_strangers_raise_the_bar(site, tmp_path):
    labelled(tmp_path / "photos", {str(person): person for person in PEOPLE[:5]})
    twins = labelled(tmp_path / "photos", {"twin": PEOPLE[0]}, range(5, 9))
    assert models.calibrate(site, twins).bare.alone > built_in_model().calibration.bare.alone + 0.1


def test_calibration_needs_enough_people(site, tmp_path):
    with pytest.raises(UserError, match="no labelled photos"):
        read_sets(site.gallery_folder)
    with pytest.raises(UserError, match="at least 4 people"):
        models.calibrate(site, labelled(tmp_path / "photos", {"5": 5, "6": 6}, [1, 2]))
