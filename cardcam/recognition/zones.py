"""Named parts of the picture, such as each player's side of a table."""

import math
from collections.abc import Iterable, Mapping, Sequence

from cardcam.errors import CardcamError
from cardcam.gallery.model import MAX_NAME_LENGTH

Box = tuple[float, float, float, float]
"""Left, top, width and height: in pixels or, if none is above 1, as shares of the picture."""
Zones = Mapping[str, Box]


def checked_zones(zones: object) -> dict[str, Box]:
    if not isinstance(zones, Mapping):
        raise CardcamError("Zones are names with boxes; give such as {'left': (0, 0, 640, 720)}.")
    return {zone_name(name): _checked_box(name, box) for name, box in zones.items()}


def zone_name(text: object) -> str:
    name = " ".join(text.split()) if isinstance(text, str) else ""
    if not (0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
        raise CardcamError(f"A zone needs a name of 1 to {MAX_NAME_LENGTH} printable characters.")
    return name


def parse_zones(specs: Iterable[str]) -> dict[str, Box]:
    """From texts such as "left=0,0,640,720"."""
    zones: dict[str, Box] = {}
    for spec in specs:
        text, equals, numbers = spec.rpartition("=")
        if not equals:
            raise CardcamError(f"“{spec}” is no zone; write NAME=X,Y,W,H, such as left=0,0,640,720.")
        if (name := zone_name(text)) in zones:
            raise CardcamError(f"Two zones are called {name}; give each its own name.")
        zones[name] = _checked_box(name, numbers.split(","))
    return zones


def zone_specs(zones: Zones) -> list[str]:
    """What `parse_zones` reads."""
    return [f"{name}={','.join(f'{side:.6g}' for side in box)}" for name, box in zones.items()]


def in_pixels(box: Box, size: tuple[int, int]) -> Box:
    across, down = size if max(box) <= 1 else (1, 1)
    return box[0] * across, box[1] * down, box[2] * across, box[3] * down


def zone_at(zones: Zones, point: tuple[float, float], size: tuple[int, int]) -> str | None:
    """The smallest that holds this point of a picture of this size."""
    boxes = {name: in_pixels(box, size) for name, box in zones.items()}
    areas = {
        name: width * height
        for name, (left, top, width, height) in boxes.items()
        if left <= point[0] < left + width and top <= point[1] < top + height
    }
    return min(areas, key=areas.__getitem__, default=None)


def _checked_box(name: str, sides: Sequence[str | float]) -> Box:
    try:
        left, top, width, height = map(float, sides)
    except (TypeError, ValueError):
        left = top = width = height = math.nan
    if not (math.isfinite(left + top + width + height) and width > 0 and height > 0):
        raise CardcamError(f"The zone {name} needs four numbers: left, top, and a width and height above 0.")
    return left, top, width, height
