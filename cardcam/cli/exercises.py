"""cardcam exercises"""

from pathlib import Path
from typing import Annotated

import typer

from cardcam.cli.output import Skips, say


def exercises(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where the notebooks go.", readable=False)],
) -> None:
    """Copy three Jupyter notebooks of exercises into a folder.

    Their solutions go into its subfolder "solutions". A notebook that has been changed is never replaced.
    """
    from cardcam.teaching.exercises import copy_exercises

    skips = Skips()
    for path in copy_exercises(folder, skips.add):
        say(str(path))
    skips.finish(done=True)
