"""Claims GPIO lines through the kernel's character devices."""

from pathlib import Path
from typing import Any

from accessctl.config.devices import GpioLine
from accessctl.errors import UserError

DEVICES = Path("/dev")


def library() -> Any:
    try:
        import gpiod
    except ImportError:
        raise UserError("GPIO needs the gpiod package: pip install gpiod") from None
    return gpiod


def claim(line: GpioLine, **settings: Any) -> Any:
    """A ``gpiod.LineRequest`` for the line, on the chip that has its label."""
    gpiod = library()
    labels = []
    try:
        for path in sorted(DEVICES.glob("gpiochip*")):
            with gpiod.Chip(str(path)) as chip:
                labels.append(chip.get_info().label)
                if labels[-1] == line.chip:
                    wanted = gpiod.LineSettings(active_low=line.active_low, **settings)
                    return chip.request_lines({line.line: wanted}, consumer="accessctl")
    except (OSError, ValueError) as error:
        raise UserError(f"GPIO line {line.line} cannot be used ({error})") from None
    raise UserError(f"no GPIO chip is labelled {line.chip}; found: {', '.join(labels) or 'none'}")
