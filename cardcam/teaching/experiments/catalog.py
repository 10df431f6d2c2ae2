"""The papers' experiments, by name. Each is a module of that name with a `run` function."""

from dataclasses import dataclass, replace
from importlib import import_module

from cardcam.errors import CardcamError
from cardcam.progress import Progress, unwatched
from cardcam.teaching.experiments.experiment import Findings, Request, Run

PHASE_PAPER = "Ojansivu and Heikkilä"
MOMENT_PAPER = "Almoosa, Bae and Juang"


@dataclass(frozen=True)
class Entry:
    title: str
    paper: str
    question: str
    own: str = ""
    """What it takes of the user's own, if anything."""


EXPERIMENTS = {
    "textures": Entry("Blurred textures", PHASE_PAPER, "Which blur invariants survive defocus and noise?"),
    "objects": Entry("Moving objects", PHASE_PAPER, "Do phases or moments do better on a shifted, smeared object?"),
    "cards": Entry(
        "Playing cards",
        PHASE_PAPER,
        "Can ten similar cards be told apart when blur has made them unreadable?",
        "the folder of a guided run",
    ),
    "cost": Entry("Cost", PHASE_PAPER, "Is an FFT really cheaper than moments?"),
    "clusters": Entry(
        "Clusters",
        MOMENT_PAPER,
        "Does learning from degraded copies pull each object's invariants together?",
        "a folder with one picture per object",
    ),
    "corners": Entry(
        "Corners",
        MOMENT_PAPER,
        "Does learning from degraded copies match more corners between turned and scaled pictures?",
        "a detailed picture",
    ),
}


def run_experiment(name: str, request: Request | None = None, progress: Progress = unwatched) -> Findings:
    request = request or Request()
    if name not in EXPERIMENTS:
        raise CardcamError(f"There is no experiment called {name}; choose one of {', '.join(EXPERIMENTS)}.")
    if request.own and not EXPERIMENTS[name].own:
        raise CardcamError(f"The experiment {name} makes its own pictures; leave out --from.")
    run: Run = import_module(f"cardcam.teaching.experiments.{name}").run
    return run(request, progress)


def run_listing_skips(name: str, request: Request, progress: Progress) -> tuple[Findings, list[str]]:
    """For another process, from which `request.skip` would reach nobody."""
    skipped: list[str] = []
    return run_experiment(name, replace(request, skip=skipped.append), progress), skipped
