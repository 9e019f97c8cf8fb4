"""Which settings of a door the panel offers, and in what words."""

from collections.abc import Callable
from dataclasses import replace

from accessctl.config import devices, readers
from accessctl.config.entry import COMMON_ENTRIES, Ways
from accessctl.hardware import discovery
from accessctl.hardware.discovery import Device
from accessctl.panel.setting_fields import Field, Kind, Options
from accessctl.panel.wording import sentence


def _plugged_in(devices: Callable[[], list[Device]]) -> Callable[[], Options]:
    return lambda: [(device.address, device.name) for device in devices()]


WEBCAMS = _plugged_in(discovery.webcams)

_HOST = Field("host", "Relay's address", hint="Such as 192.168.1.30 or relay.local.")
_CHANNEL = Field("channel", "Channel", "number", is_rare=True)
_PASSWORD = Field("password", "Relay's password", "password", "If it has one.")
_PIN = Field(
    "certificate_sha256",
    "Use HTTPS, and remember its certificate",
    "pin",
    "From then on, orders go only to a device that shows the same certificate. "
    "If you replace or reset the relay, save once without this, and again with it.",
    is_rare=True,
)
_PORT = Field("port", "Port", "choice", options=_plugged_in(discovery.serial_ports))
_BAUD = Field("baud", "Baud", "number", is_rare=True)
_TOPIC = Field("topic", "Topic")
_LINE = (
    Field("chip", "Chip", "choice", options=_plugged_in(discovery.gpio_chips)),
    Field("line", "Line", "number", "The GPIO number, not the pin's place on the header."),
)
_JSON_HINT = "If its messages are JSON: the key that holds the state."
_NO_TIMER = "It has no timer, so it stays on if this computer hangs during an unlock."

LOCKS = (
    Kind("simulated", "None yet (simulated)", devices.SimulatedLock, hint="Nothing moves. Good for a trial."),
    Kind(
        "shelly",
        "Shelly",
        devices.ShellyLock,
        (_HOST, _PASSWORD, _CHANNEL, _PIN),
        "Generation 2 or later. In its own settings, make it start off, and detach its input.",
    ),
    Kind("tasmota", "Tasmota", devices.TasmotaLock, (_HOST, _PASSWORD, _CHANNEL, _PIN)),
    Kind(
        "http",
        "Another web relay (HTTP)",
        devices.HttpLock,
        (
            Field(
                "unlock_url", "Address that unlocks", "address", "{seconds} in it becomes the unlock time."
            ),
            Field("lock_url", "Address that locks", "address"),
            Field(
                "relocks_itself", "It locks again by itself", "flag", "Then it needs no address that locks."
            ),
            Field("method", "Method", "choice", options=lambda: [(m, m) for m in ("POST", "GET", "PUT")]),
            Field("authorization", "Authorization header", "password", "Such as: Bearer TOKEN", is_rare=True),
            replace(_PIN, label="Remember its HTTPS certificate"),
        ),
        "Suits ESPHome and most network relays.",
    ),
    Kind(
        "mqtt",
        "MQTT",
        devices.MqttLock,
        (
            _TOPIC,
            Field("state_topic", "State topic", hint="Without it, a relay that is away goes unnoticed."),
            Field("on", "Message that unlocks", is_rare=True),
            Field("off", "Message that locks", is_rare=True),
            Field("state_field", "State's key", hint=_JSON_HINT, is_rare=True),
        ),
        "Set a timer in the relay too, in case this computer hangs during an unlock.",
    ),
    Kind(
        "serial",
        "USB or serial relay board",
        devices.SerialLock,
        (
            _PORT,
            _BAUD,
            Field("on", "Bytes that unlock", is_rare=True),
            Field("off", "Bytes that lock", is_rare=True),
            Field("boot_seconds", "Seconds that it takes to start", "number", is_rare=True),
        ),
        _NO_TIMER,
    ),
    Kind(
        "gpio",
        "Relay on a GPIO line",
        devices.GpioLine,
        (
            *_LINE,
            Field("active_low", "A low line unlocks", "flag", "Set wrongly, this keeps the door unlocked."),
        ),
        _NO_TIMER,
    ),
)


def _input_kinds(active: str, inactive: str, low: Field, *more: Field) -> tuple[Kind, ...]:
    mqtt = (
        _TOPIC,
        Field("field", "State's key", hint=_JSON_HINT, is_rare=True),
        Field("on", f"Message for {active}", is_rare=True),
        Field("off", f"Message for {inactive}", is_rare=True),
    )
    return (
        Kind("gpio", "Switch between a GPIO line and ground", devices.GpioLine, (*_LINE, low)),
        Kind("mqtt", "MQTT", devices.MqttInput, (*mqtt, *more)),
    )


_BUTTONS = _input_kinds(
    "pressed",
    "released",
    Field("active_low", "Pressing closes the switch", "flag", "As it does in most buttons."),
    Field("momentary", "It sends nothing on release", "flag", is_rare=True),
)
_CONTACTS = _input_kinds("open", "closed", Field("active_low", "Opening the door closes the switch", "flag"))
INPUTS = {
    "contact": ("Door contact", "It raises an alarm when the door is forced or left open.", _CONTACTS),
    "exit_button": (
        "Exit button",
        "It unlocks, in a lockdown too. It must never be the only way out.",
        _BUTTONS,
    ),
    "scan_button": (
        "Scan button",
        "It starts a scan, at a door that looks at faces only on a press.",
        _BUTTONS,
    ),
}

_OUTPUTS = (
    Kind(
        "gpio", "On a GPIO line", devices.GpioLine, (*_LINE, Field("active_low", "A low line is on", "flag"))
    ),
    Kind(
        "mqtt",
        "MQTT",
        devices.MqttOutput,
        (_TOPIC, Field("on", "Message for on"), Field("off", "Message for off")),
    ),
)
LIGHTS = {
    "feedback.looking": ("Looking", "It is on while a face is being judged.", _OUTPUTS),
    "feedback.blink": ("Blink", "It is on while the door waits for a blink.", _OUTPUTS),
    "feedback.granted": ("Granted", "It is on while the door is unlocked for somebody.", _OUTPUTS),
    "feedback.refused": ("Refused", "It is on for two seconds after a refusal.", _OUTPUTS),
}

_HEXADECIMAL = Field("hexadecimal", "It gives numbers in hexadecimal", "flag", is_rare=True)
READERS = (
    Kind(
        "usb",
        "USB reader that types",
        readers.UsbReaderSettings,
        (Field("device", "Reader", "choice", options=_plugged_in(discovery.keyboards)), _HEXADECIMAL),
    ),
    Kind(
        "osdp",
        "OSDP reader",
        readers.OsdpReaderSettings,
        (
            _PORT,
            Field("address", "Its address on the bus", "number"),
            Field("key", "Its key", "password", "32 hexadecimal digits."),
            _BAUD,
        ),
        "A new reader must be given its key once, with the command: accessctl cards install-key",
    ),
    Kind(
        "mqtt",
        "MQTT",
        readers.MqttReaderSettings,
        (_TOPIC, Field("keys_topic", "Topic of its keypad", is_rare=True), _HEXADECIMAL),
    ),
)

_LIVENESS = (
    ("passive", "Passive (the default)"),
    ("strict", "Strict: passive, and a blink"),
    ("challenge", "Challenge: asks for gestures"),
    ("blink", "Blink only: a video can pass"),
    ("off", "Off: a photo opens the door"),
)
_INFRARED = (
    ("auto", "When a grey picture shows the view that the door knows"),
    ("when_grey", "Whenever the picture is grey"),
    ("never", "Never: the camera has none"),
)
ENTRY = (
    Field("name", "Name"),
    Field(
        "entry",
        "Opens with",
        "choice",
        options=lambda: [(entry, sentence(Ways.parse(entry).words)) for entry in COMMON_ENTRIES],
    ),
    Field("unlock_seconds", "Seconds that it stays unlocked", "number"),
    Field("visit.liveness", "Test against photos and videos", "choice", options=lambda: _LIVENESS),
    Field("press_to_scan", "Look at faces only after a press", "flag", "Of a scan button, or on the kiosk."),
    Field(
        "hold_open",
        "Hours in which it stays unlocked",
        "lines",
        "One to a line, such as: mon-fri 09:00-17:00",
        is_rare=True,
    ),
    Field("visit.infrared", "Night vision is assumed", "choice", options=lambda: _INFRARED, is_rare=True),
    Field("visit.smallest_face", "Smallest face", "number", "In pixels from cheek to cheek.", is_rare=True),
    Field("held_open_seconds", "Seconds that it may stand open before an alarm", "number", is_rare=True),
    Field("alarm_when_forced", "Raise an alarm when it opens while locked", "flag", is_rare=True),
    Field(
        "api_unlock",
        "Programs may unlock it and hold it open",
        "flag",
        "Every API token that has the admin role is then a key to this door.",
        is_rare=True,
    ),
)
BROKER = (
    Field("host", "Broker's address", hint="Such as homeassistant.local."),
    Field("port", "Port", "number"),
    Field("username", "User name"),
    Field("password", "Broker's password", "password"),
    Field("tls", "It uses TLS", "flag"),
    Field(
        "remote_lockdown",
        "Home Assistant may start a lockdown",
        "flag",
        "So may whoever else can publish to the broker. Only an admin can end it.",
    ),
)
