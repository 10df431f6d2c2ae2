"""cardcam gui"""

from pathlib import Path
from typing import Annotated

import typer

from cardcam.cli.options import Origins, Port, ZoneSpecs, no_address, start_server


def gui(
    gallery: Annotated[
        Path | None,
        typer.Argument(
            metavar="GALLERY",
            help="A .cardcam file, or demo; by default, the last one used.",
            readable=False,
            callback=no_address,
        ),
    ] = None,
    source: Annotated[
        str | None,
        typer.Option("--source", metavar="SOURCE", help="An image, a folder, a video, a stream URL, camera:N or demo."),
    ] = None,
    kiosk: Annotated[bool, typer.Option("--kiosk", help="Start full screen, loop videos, and invite a card.")] = False,
    zone_specs: ZoneSpecs = None,
    serve: Port = None,
    origins: Origins = None,
) -> None:
    """Open the window."""
    from cardcam.gui.app import run
    from cardcam.recognition.zones import parse_zones

    zones = parse_zones(zone_specs or ())
    raise typer.Exit(run(gallery, source, kiosk=kiosk, zones=zones, server=start_server(serve, origins)))
