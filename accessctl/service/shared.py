"""The parts of the service that all its doors use."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from accessctl.hardware.readers.osdp_bus import Buses
from accessctl.service.alarms import Alarms
from accessctl.service.cores import Cores
from accessctl.service.gallery_loader import GalleryLoader
from accessctl.service.stalls import StallWatch
from accessctl.site.site import Site
from accessctl.store.events import Event

if TYPE_CHECKING:
    from accessctl.hardware.broker import Broker


@dataclass(frozen=True, slots=True)
class Shared:
    site: Site
    loader: GalleryLoader
    alarms: Alarms
    stalls: StallWatch
    publish: Callable[[Event], None]
    broker: "Broker | None"
    buses: Buses = field(default_factory=Buses)
    cores: Cores = field(default_factory=Cores)
