"""All that ``--method`` can name: the papers' methods, the door's recognizers, and a researcher's own."""

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING

from accessctl.bench.papers.own_method import import_method
from accessctl.errors import UserError
from accessctl.recognition.methods.catalog import METHODS, Builder, listed_name

if TYPE_CHECKING:
    from accessctl.recognition.model import Model
    from accessctl.site.site import Site

DOOR_METHODS = {
    "door-embedded": "The door's recognizer with the embedded model",
    "door-sface": "The door's recognizer with the SFace network",
    "door-site": "The door's recognizer with the model that this site uses",
}


def find_method(text: str, open_site: Callable[[], "Site"]) -> tuple[str, Builder]:
    """The name to report, and what builds the method. The site is opened only if a network is needed."""
    if ":" in text:
        return text, import_method(text)
    try:
        name = listed_name(text, [*METHODS, *DOOR_METHODS])
    except UserError as error:
        raise UserError(f"{error} Name your own as module:Class.") from None
    if name in METHODS:
        return name, METHODS[name]
    from accessctl.bench.papers.door_recognizer import DoorRecognizer

    return name, partial(DoorRecognizer, _door_model(name, open_site))


def _door_model(name: str, open_site: Callable[[], "Site"]) -> "Model":
    from accessctl.published import SFACE
    from accessctl.recognition.model import built_in_model, with_sface
    from accessctl.site.models.models import load_model

    if name == "door-embedded":
        return built_in_model()
    if name == "door-site":
        return load_model(open_site())
    if (network := SFACE.read(open_site().network_folder)) is None:
        raise UserError(f"{name} needs the SFace network. Get it with: accessctl model fetch")
    return with_sface(network)
