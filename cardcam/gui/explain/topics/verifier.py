"""Does some blur of the snapshot give this view?"""

from cardcam.gui.explain.figure import PictureFigure
from cardcam.gui.explain.topics.topic import Job, Topic
from cardcam.gui.widgets import PADDING, FittedLabel, Panel, column, row
from cardcam.teaching.lab.verification import Verification, verification

TITLES = ("Snapshot", "Estimated blur", "Blurred to match", "Seen", "Where they differ")


class VerifierTopic(Topic):
    title = "Verifier"

    def __init__(self) -> None:
        super().__init__()
        self.figures = [PictureFigure(title, caption_lines=2) for title in TITLES]
        self.decision = FittedLabel(role="heading")
        self.setLayout(column(Panel(column(self.decision, row(*self.figures, gap=PADDING), margin=PADDING))))

    def job(self) -> Job:
        return verification

    def present(self, outcome: Verification) -> None:
        snapshot, kernel, expected, seen, differs = self.figures
        # The map of differences shows where the snapshot has other print, so it would give the answer away too.
        for figure, picture in (
            (snapshot, outcome.snapshot),
            (expected, outcome.expected),
            (differs, outcome.differs),
        ):
            figure.show_picture(None if self.answers_hidden else picture)
        kernel.show_picture(outcome.kernel)
        seen.show_picture(outcome.seen)
        snapshot.describe(f"of {self.named(outcome.nearest)}, the likeliest class")
        kernel.describe(f"what became of a point of light\n{outcome.verdict.blur or ''}".strip())
        expected.describe("the snapshot, with that blur and this lighting")
        seen.describe("the flattened view")
        differs.describe("bright where the judge sees a difference")
        self.decision.setText(self.decided(outcome))
