"""cardcam evaluate"""

from pathlib import Path
from typing import Annotated

import typer

from cardcam.cli.options import (
    AnyGallery,
    Degradations,
    Invariants,
    MethodName,
    ReportFolder,
    Slices,
    Strength,
    prepare_recognizer,
)
from cardcam.cli.output import Skips, progress_bar, say


def evaluate(
    gallery: AnyGallery,
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A subfolder of pictures per class.", readable=False)
    ],
    method: MethodName = None,
    out: ReportFolder = None,
    invariants: Invariants = None,
    slices: Slices = None,
    degradations: Degradations = None,
    strength: Strength = None,
) -> None:
    """Measure a gallery on your own labelled pictures.

    Prints the right, wrong and unknown rates and each mistake, and writes a report with the confusion matrix and
    pictures of the mistakes. Pictures in a subfolder that is not a class of the gallery should get no label.
    """
    from cardcam.teaching.experiments import evaluation
    from cardcam.teaching.experiments.report import reports_folder

    recognizer = prepare_recognizer(gallery, method, invariants, slices, degradations, strength)
    skips = Skips()
    with progress_bar("Evaluating") as progress:
        measured = evaluation.evaluate(recognizer, folder, skips.add, progress)
    if measured.trials:
        for trial in measured.trials:
            if trial.outcome != "right":
                say(f"{trial.origin}: {trial}")
        if measured.strangers:
            say(f"Not in the gallery, so right only if given no label: {', '.join(measured.strangers)}")
        for outcome, count, share in measured.rates():
            say(f"{outcome:8}{share:7.1%}  {count} of {len(measured.trials)}")
        say(f"Confusion matrix and pictures of the mistakes: {measured.save(out or reports_folder())}")
    skips.finish(done=bool(measured.trials))
