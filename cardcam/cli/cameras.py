"""cardcam cameras"""

from cardcam.cli.output import say
from cardcam.errors import CardcamError


def cameras() -> None:
    """List the cameras, each with the SOURCE that opens it."""
    from cardcam.sources.camera import list_cameras

    found = list_cameras()
    if not found:
        raise CardcamError("No camera was found; plug one in, or use the source `demo`, which needs none.")
    for camera in found:
        say(f"{camera.spec}\t{camera.name}")
