"""cardcam launcher"""

from typing import Annotated

import typer

from cardcam.cli.output import say


def launcher(remove: Annotated[bool, typer.Option("--remove", help="Take it out again.")] = False) -> None:
    """Put cardcam in the Start menu, in Applications, or in the desktop's menu."""
    from cardcam.gui import preflight

    preflight.load_qt()
    from cardcam.gui import launcher

    say(f"Removed {launcher.remove()}" if remove else f"Added {launcher.add()}")
