"""Adding a door, and setting up its camera, lock and inputs, each with a test."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any
from urllib.parse import quote

from flask import Blueprint, Response, render_template, request, url_for

from accessctl.actor import Role
from accessctl.config.door import NO_CAMERA
from accessctl.config.integrations import MqttSettings
from accessctl.errors import UserError
from accessctl.hardware.video.address import StreamAddress
from accessctl.panel import door_forms, timing
from accessctl.panel.guard import actor, allow
from accessctl.panel.inputs import Input
from accessctl.panel.replies import go
from accessctl.panel.setting_fields import Field, Kind, read_device, read_fields
from accessctl.panel.state import Slow, panel, service, site
from accessctl.service import door_checks
from accessctl.service.door import Door
from accessctl.site import log
from accessctl.site.doors.setup import draft as drafts
from accessctl.site.doors.setup.draft import Draft, InvalidSettingError
from accessctl.site.people import rules
from accessctl.site.upkeep import checklist

STEPS = ("camera", "picture", "lock", "inputs", "lights", "cards", "entry")
_WEBCAM_SIZES = {"640x480": [640, 480], "1280x720": [1280, 720], "1920x1080": [1920, 1080]}

pages = Blueprint("door_setup", __name__, url_prefix="/doors")


class CameraForm(Input):
    source: str
    """A webcam's path, "network" or "none"."""
    address: str = ""
    user: str = ""
    password: str = ""
    pins_certificate: bool = False
    size: str = ""


class PictureForm(Input):
    quarter_turns: int = 0
    aspect: str | None = None
    left: float = 0
    top: float = 0
    right: float = 100
    bottom: float = 100


@pages.get("")
@allow(Role.ADMIN)
def show() -> str:
    try:
        is_edited, mistake = not drafts.is_in_force(site), None
    except UserError as error:
        is_edited, mistake = False, str(error)
    link = service.door_set.link
    return _page(
        "doors",
        doors=[door.status() for door in service.doors.values()],
        is_edited=is_edited,
        mistake=mistake,
        broker=site.settings.mqtt or MqttSettings,
        broker_fault=link and link.broker.fault,
    )


@pages.get("/new")
@allow(Role.ADMIN)
def new() -> str:
    return _page("new", webcams=door_forms.WEBCAMS(), sizes=_WEBCAM_SIZES)


@pages.get("/<door_id>/set-up/<step>")
@allow(Role.ADMIN)
def edit(door_id: str, step: str) -> str:
    door = service.door(door_id)
    steps = [step for step in STEPS if step != "picture" or door.settings.has_camera]
    recent = [result.event for result in door.controller.recent.copy()]
    return _page(
        step if step in steps else "camera",
        door=door,
        status=door.status(),
        steps=steps,
        webcams=door_forms.WEBCAMS(),
        sizes=_WEBCAM_SIZES,
        source=_source_of(door),
        lock=door_checks.of_running_lock(door, service.alarms),
        inputs=list(door_checks.of_inputs(door, service.alarms)),
        alarms={alarm.name: alarm.message for alarm in service.alarms.active() if alarm.door == door_id},
        tap=next((event for event in reversed(recent) if event.kind is log.Kind.CARD), None),
        new_doors=[door_id] if rules.sharing(site).get(door_id) is None else [],
    )


@pages.post("/new")
@allow(Role.ADMIN, Slow.SETUP)
def add() -> Response:
    form, added = CameraForm.of(request.form), []

    def change(draft: Draft) -> None:
        added.append(door_id := draft.add_door(request.form.get("name", "")))
        _set_camera(draft, door_id, form)
        if form.source == NO_CAMERA:
            draft.set(door_id, {"entry": "pin"})

    warning = _change(change)
    return _go(added[0], "lock" if form.source == NO_CAMERA else "picture", warning or "The door is added.")


@pages.post("/<door_id>/camera")
@allow(Role.ADMIN, Slow.SETUP)
def save_camera(door_id: str) -> Response:
    form = CameraForm.of(request.form)
    warning = _change(lambda draft: _set_camera(draft, door_id, form))
    return _go(door_id, "picture", warning)


@pages.post("/<door_id>/picture")
@allow(Role.ADMIN, Slow.SETUP)
def save_picture(door_id: str) -> Response:
    form = PictureForm.of(request.form)
    values = {
        "camera_rotation": (service.door(door_id).settings.camera_rotation + 90 * form.quarter_turns) % 360,
        "camera_aspect": form.aspect,
        "visit.zone": [round(edge / 100, 4) for edge in (form.left, form.top, form.right, form.bottom)],
    }
    return _go(door_id, "picture", _change(lambda draft: draft.set(door_id, values)))


@pages.post("/<door_id>/picture/check")
@allow(Role.ADMIN, Slow.SETUP)
def check_picture(door_id: str) -> str:
    door = service.door(door_id)
    if not door.settings.has_camera:
        raise UserError("This door has no camera.")
    findings = panel.in_turn(door_checks.of_camera, door.settings, door_checks.sample_running(door))
    return render_template("door_setup/findings.html", findings=findings)


@pages.post("/<door_id>/lock")
@allow(Role.ADMIN, Slow.SETUP)
def save_lock(door_id: str) -> Response:
    if not (values := read_device(request.form, "lock", door_forms.LOCKS)):
        raise UserError("Choose a kind of lock.")
    fields = _fields_of(door_forms.LOCKS, values)
    return _go(door_id, "lock", _change(lambda draft: draft.set_device(door_id, "lock", values), fields))


@pages.post("/<door_id>/lock/test")
@allow(Role.ADMIN)
def test_lock(door_id: str) -> str:
    door = service.door(door_id)
    event = door.unlock(actor(), timing.sent_at())
    if event.granted:
        checklist.note_lock_tested(site, door_id)
    return render_template(
        "door_setup/findings.html", findings=[door_checks.of_unlock(door, event, service.alarms)]
    )


@pages.post("/<door_id>/inputs")
@allow(Role.ADMIN, Slow.SETUP)
def save_inputs(door_id: str) -> Response:
    return _go(door_id, "inputs", _change_devices(door_id, door_forms.INPUTS))


@pages.post("/<door_id>/lights")
@allow(Role.ADMIN, Slow.SETUP)
def save_lights(door_id: str) -> Response:
    return _go(door_id, "lights", _change_devices(door_id, door_forms.LIGHTS))


@pages.post("/<door_id>/readers")
@allow(Role.ADMIN, Slow.SETUP)
def add_reader(door_id: str) -> Response:
    if not (values := read_device(request.form, "reader", door_forms.READERS)):
        raise UserError("Choose a kind of reader.")
    fields = _fields_of(door_forms.READERS, values)
    return _go(door_id, "cards", _change(lambda draft: draft.add_reader(door_id, values), fields))


@pages.post("/<door_id>/readers/<int:position>/remove")
@allow(Role.ADMIN, Slow.SETUP)
def remove_reader(door_id: str, position: int) -> Response:
    return _go(door_id, "cards", _change(lambda draft: draft.remove_reader(door_id, position)))


@pages.post("/<door_id>/entry")
@allow(Role.ADMIN, Slow.SETUP)
def save_entry(door_id: str) -> Response:
    values = read_fields(request.form, door_forms.ENTRY)
    return _go(door_id, "entry", _change(lambda draft: draft.set(door_id, values), door_forms.ENTRY))


@pages.post("/<door_id>/remove")
@allow(Role.ADMIN, Slow.SETUP)
def remove(door_id: str) -> Response:
    return go(url_for(".show"), _change(lambda draft: draft.remove_door(door_id)) or "The door is removed.")


@pages.post("/broker")
@allow(Role.ADMIN, Slow.SETUP)
def save_broker() -> Response:
    values = read_fields(request.form, door_forms.BROKER)
    return go(
        url_for(".show"), _change(lambda draft: draft.set_broker(values), door_forms.BROKER) or "Saved."
    )


@pages.post("/broker/remove")
@allow(Role.ADMIN, Slow.SETUP)
def remove_broker() -> Response:
    return go(url_for(".show"), _change(Draft.remove_broker) or "The broker is removed.")


@pages.post("/reload")
@allow(Role.ADMIN, Slow.SETUP)
def reload() -> Response:
    return go(url_for(".show"), service.setup.reload(actor()) or "The doors are now as config.toml has them.")


def _page(name: str, **context: Any) -> str:
    template = f"door_setup/{name}.html"
    return render_template(template, step=name, forms=door_forms, revision=drafts.revision(site), **context)


def _change(edit: Callable[[Draft], object], fields: Iterable[Field] = ()) -> str:
    form = request.form
    try:
        return service.setup.change(actor(), edit, form.get("revision", ""), "untried" not in form)
    except InvalidSettingError as error:
        labels = (field.label for field in fields if field.key.rpartition(".")[2] == error.key)
        raise InvalidSettingError(next(labels, error.key), error.problem) from None


def _change_devices(door_id: str, slots: Mapping[str, tuple[str, str, Iterable[Kind]]]) -> str:
    devices = {slot: read_device(request.form, slot, kinds) for slot, (*_, kinds) in slots.items()}
    fields = [field for slot, (*_, kinds) in slots.items() for field in _fields_of(kinds, devices[slot])]

    def change(draft: Draft) -> None:
        for slot, values in devices.items():
            draft.set_device(door_id, slot, values)

    return _change(change, fields)


def _go(door_id: str, step: str, message: str = "") -> Response:
    return go(url_for(".edit", door_id=door_id, step=step), message or "Saved, and in force.")


def _fields_of(kinds: Iterable[Kind], values: dict[str, Any] | None) -> list[Field]:
    return [field for kind in kinds if values and kind.name == values["kind"] for field in kind.fields]


def _source_of(door: Door) -> str:
    """The present camera's place in the list to choose from."""
    label = door.camera.source.label
    return NO_CAMERA if not door.settings.has_camera else "network" if "://" in label else label


def _set_camera(draft: Draft, door_id: str, form: CameraForm) -> None:
    draft.set_camera(door_id, _address(form), form.pins_certificate)
    if form.size in _WEBCAM_SIZES and form.source not in ("network", NO_CAMERA):
        draft.set(door_id, {"camera_size": _WEBCAM_SIZES[form.size]})


def _address(form: CameraForm) -> str:
    if form.source != "network":
        return form.source
    if not (form.user or form.password) or not (stream := StreamAddress.parse(form.address)):
        return form.address
    if stream.login or not form.user:
        raise UserError(
            "Give the user name with the password: either in the address, or in their own fields."
        )
    login = f"{quote(form.user.strip(), safe='')}:{quote(form.password, safe='')}"
    return f"{stream.scheme}://{login}@{stream.host}{stream.rest}"
