"""Which model a site uses: the embedded one, SFace once it is fetched, or a network that the site added."""

import hashlib
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from accessctl.actor import Actor, Role
from accessctl.errors import UserError
from accessctl.published import SFACE
from accessctl.recognition import site_calibration
from accessctl.recognition.embedding import Embedding
from accessctl.recognition.model import CALIBRATION_FILE, Model, built_in_model, with_network, with_sface
from accessctl.recognition.site_calibration import NetworkFile, SiteCalibration
from accessctl.site import audit
from accessctl.site.site import Site, written_whole

_TO_RECOVER = "Run `accessctl model remove` to go back to the default recognizer, or add the model again."


def load_model(site: Site) -> Model:
    own = read_calibration(site)
    return calibrated(uncalibrated_model(site, own.network), own)


def uncalibrated_model(site: Site, added: NetworkFile | None) -> Model:
    """With the shipped thresholds. An added network that is damaged is an error, never a quiet change."""
    if added:
        return model_of(added, _read_network(site, added))
    published = SFACE.read(site.network_folder)
    return with_sface(published) if published else built_in_model()


def model_of(network: NetworkFile, onnx: bytes) -> Model:
    return (
        with_sface(onnx) if network.is_sface else with_network(Embedding(onnx, network.levels, network.name))
    )


def calibrated(model: Model, own: SiteCalibration) -> Model:
    if not own.source and not any(own.shifts().values()):
        return model
    source = f"{model.calibration.source}; then this site's {own.source}"
    return replace(model, calibration=model.calibration.shifted(own.shifts(), source))


def model_stamp(site: Site) -> object:
    """Changes whenever `load_model` would give another model."""
    try:
        files = sorted([*site.model_folder.glob("[!.]*"), *site.network_folder.glob(SFACE.file)])
        return tuple((path.name, (about := path.stat()).st_ino, about.st_mtime_ns) for path in files)
    except FileNotFoundError:
        return ()


def read_calibration(site: Site) -> SiteCalibration:
    path = site.model_folder / CALIBRATION_FILE
    if not path.exists() and not any(site.model_folder.glob("*.onnx")):
        return SiteCalibration()
    try:
        return site_calibration.parse(path.read_bytes())
    except (OSError, ValidationError):
        raise UserError(f"{path} is missing or damaged. {_TO_RECOVER}") from None


def install(site: Site, own: SiteCalibration, onnx: bytes | None = None) -> None:
    """Only replacing the calibration changes the model, so a crash leaves the old one or the new."""
    folder = site.model_folder
    folder.mkdir(0o700, exist_ok=True)
    if not (folder / CALIBRATION_FILE).exists():  # A network without a calibration counts as damage.
        _write(folder / CALIBRATION_FILE, SiteCalibration().as_file())
    if own.network and onnx:
        _write(folder / own.network.file, onnx)
    _write(folder / CALIBRATION_FILE, own.as_file())
    for old in folder.glob("*.onnx"):
        if not own.network or old.name != own.network.file:
            old.unlink()


def remove(site: Site, actor: Actor) -> str | None:
    """Take away the site's own network and thresholds, even if damaged; or, if it has none, SFace.

    Returns what was removed, or None if the embedded model was in use as shipped.
    """
    actor.require(Role.ADMIN)
    # Without its network a calibration is an error, never a weaker door, so that goes last.
    own = [*site.model_folder.glob("*.onnx"), *site.model_folder.glob(CALIBRATION_FILE)]
    files = own or list(site.network_folder.glob(SFACE.file))
    if not files:
        return None
    removed = "the site's own network and thresholds" if own else SFACE.name
    audit.note(site, actor, "removed a model", detail=removed)
    for file in files:
        file.unlink()
    return removed


def _read_network(site: Site, added: NetworkFile) -> bytes:
    path = site.model_folder / added.file
    try:
        onnx = path.read_bytes()
    except OSError as error:
        raise UserError(f"The added model {path} cannot be read ({error.strerror}). {_TO_RECOVER}") from None
    if hashlib.sha256(onnx).hexdigest() != added.sha256:
        raise UserError(f"The added model {path} is damaged: its checksum has changed. {_TO_RECOVER}")
    return onnx


def _write(path: Path, data: bytes) -> None:
    with written_whole(path) as partial:
        partial.write_bytes(data)
