"""Does some blur of the snapshot give this view?"""

from cardcam.gui.explain.figure import PictureFigure
from cardcam.gui.explain.topics.topic import Job, Topic
from cardcam.gui.widgets import PADDING, ElidedLabel, Panel, column, row
from cardcam.teaching.lab.verification import Verification, verification

TITLES = ("Snapshot", "Estimated blur", "Blurred to match", "Seen", "Residual")


class VerifierTopic(Topic):
    title = "Verifier"

    def __init__(self) -> None:
        super().__init__()
        self.figures = [PictureFigure(title, caption_lines=2) for title in TITLES]
        self.decision = ElidedLabel(role="heading")
        self.setLayout(column(Panel(column(self.decision, row(*self.figures, gap=PADDING), margin=PADDING))))

    def job(self) -> Job:
        return verification

    def present(self, outcome: Verification) -> None:
        snapshot, kernel, expected, seen, residual = self.figures
        # The residual is a ghost of the snapshot, so it would give the answer away too.
        for figure, picture in (
            (snapshot, outcome.snapshot),
            (expected, outcome.expected),
            (residual, outcome.residual),
        ):
            figure.show_picture(None if self.answers_hidden else picture)
        kernel.show_picture(outcome.kernel)
        seen.show_picture(outcome.seen)
        snapshot.describe(f"of {self.named(outcome.nearest)}, the nearest class")
        kernel.describe(f"a point of light, enlarged:\n{outcome.verdict.blur or ''}")
        expected.describe("the snapshot, with that blur and this lighting")
        seen.describe("the flattened view")
        residual.describe("bright where the last two disagree")
        self.decision.setText("The decision is hidden." if self.answers_hidden else self._decision(outcome))

    def _decision(self, outcome: Verification) -> str:
        verdict, name = outcome.verdict, self.named(outcome.nearest)
        distance, limit = float(verdict.distances.min()), verdict.limit
        if verdict.accepted:
            return f"{name}: its blurred snapshot is at {distance:.2f} from the view; the limit is {limit:.2f}."
        if distance >= limit:
            return f"Unknown: even {name} leaves a distance of {distance:.2f}, and the limit is {limit:.2f}."
        return f"Unknown: {name} fits, at {distance:.2f}, but not clearly enough to rule out every other class."
