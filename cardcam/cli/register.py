"""cardcam register"""

import json
from pathlib import Path
from typing import Annotated

import typer

from cardcam.cli.output import complain, progress_bar, say


def register(
    reference: Annotated[Path, typer.Argument(metavar="REFERENCE", help="A picture.", readable=False)],
    moved: Annotated[Path, typer.Argument(metavar="MOVED", help="Another of the same scene.", readable=False)],
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the matches, the aligned picture and the difference.")
    ] = None,
) -> None:
    """Align two pictures of one scene.

    Prints the 3 × 3 matrix that maps reference pixels (x, y, 1) to the moved picture. Unrelated pictures are refused.
    """
    from cardcam.sources.image_file import read_picture
    from cardcam.teaching.experiments.registration import Registered

    with progress_bar("Registering") as progress:
        result = Registered.of(read_picture(reference), read_picture(moved), progress)
    page = result.save(out) if out else None
    found = result.registration
    if as_json:
        quality = {"matches": len(found.moved_points), "residual": round(found.residual, 3)}
        say(json.dumps({"matrix": found.matrix.tolist(), **quality, "agreement": round(found.agreement, 3)}))
    else:
        for row in result.matrix_rows:
            say(" ".join(f"{value:>13}" for value in row))
        complain(result.summary)
    if page:
        complain(f"Report: {page}")
