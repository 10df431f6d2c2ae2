"""The panel beside the picture: what the selected object is, and why."""

from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QLabel, QWidget

from cardcam.gui import theme
from cardcam.gui.live.distance_plot import DistancePlot
from cardcam.gui.live.match import MatchView
from cardcam.gui.live.method_chooser import MethodChooser
from cardcam.gui.live.symmetry_hint import SymmetryHint
from cardcam.gui.session import Session
from cardcam.gui.widgets import PADDING, STRETCH, FittedLabel, Throttle, action_button, column, label, row
from cardcam.recognition.result import Verdict

REFRESH_INTERVAL = 125  # milliseconds; rows that change places faster cannot be read
MOSTLY_VISIBLE = 0.9  # of an object; above this, the share is not worth telling
PLAIN_WORDS = "The shorter its bar, the more alike a class looks."
CALIBRATED_LEGEND = (
    "A bar is a distance: by pattern, color and PBTIs, a fingerprint that blur leaves alone. A dot is the PBTIs' own.\n"
    "A name needs enough confidence, and a bar that ends before the limit."
)
FIRST_STEPS = (
    "1  Hold up a card, a cover, a mug or a toy.\n\n2  Press Space, and type its name.\n\n"
    "3  Show it again, any way up.\n\n"
    "Hold and turn learns a thing from every side, and Hands-free a whole deck. Or drop pictures on this window."
)


class AnswerPanel(QWidget):
    def __init__(self, session: Session, correct: QAction) -> None:
        super().__init__()
        self._session = session
        self.answer, self.reason = FittedLabel(role="answer"), FittedLabel(role="muted")
        self.answer.setAccessibleDescription("Answer")  # An accessible name would be read in place of the text.
        self._match = MatchView()
        self.plot = DistancePlot()
        self.legend = QLabel()
        self.method, self.hint = MethodChooser(session.trainer), SymmetryHint(session)

        self.reason.setFixedHeight(2 * self.fontMetrics().lineSpacing() + 2)
        self._correct = action_button(correct)
        below = row(self.reason, self._correct)
        below.setStretch(0, 1)
        heading = column(label("Closest classes", "heading"), label(PLAIN_WORDS, "muted", wrap=True), gap=0)
        self.first_steps, self._comparison = QWidget(), QWidget()
        self.first_steps.setLayout(
            column(label("Teach it something", "heading"), label(FIRST_STEPS, wrap=True), STRETCH)
        )
        self._comparison.setLayout(compared := column(heading, self.plot, self.legend, self.hint, self.method))
        compared.setStretchFactor(self.plot, 1)
        self.first_steps.hide()
        parts = column(
            column(self.answer, below, gap=0), self._match, self.first_steps, self._comparison, margin=PADDING
        )
        for either in (self.first_steps, self._comparison):
            parts.setStretchFactor(either, 1)
        self.setLayout(parts)
        self._refresh_soon = Throttle(self, self.refresh, REFRESH_INTERVAL)
        session.updated.connect(self._follow)
        theme.changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        """A new answer shows at once, with its overlay."""
        session = self._session
        if (session.result or not session.frame) and self._words()[0] != self.answer.text():
            self.refresh()
        else:
            self._refresh_soon.request()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        session = self._session
        selected, hidden = session.selected, session.answers_hidden
        answer, reason = self._words()
        self.answer.setText(answer)
        self.reason.setText(reason)
        self._show_first_steps(not (session.gallery.classes or session.opening))
        nearest = session.gallery.title_of(selected.nearest or "") if selected else ""
        self._match.show_object(selected, session.frame.picture if session.frame else None, nearest, hidden=hidden)
        self._plot_distances()

    def _show_first_steps(self, wanted: bool) -> None:
        if wanted != self._match.alone:
            self._match.alone = wanted
            self._match.update()
            for widget in (self._comparison, self._correct):
                widget.setVisible(not wanted)
            self.first_steps.setVisible(wanted)

    def _plot_distances(self) -> None:
        session, selected = self._session, self._session.selected
        verdict = selected.verdict if selected and selected.nearest is not None and not session.answers_hidden else None
        if verdict and session.result:
            gallery = session.result.gallery
            self.plot.show_verdict(verdict, gallery.names, lambda name: gallery.spelled(gallery.by_name[name].caption))
        else:
            self.plot.clear()
        self.legend.setText(self._legend_text(verdict) if verdict else " ")
        self.legend.setToolTip(CALIBRATED_LEGEND if verdict and verdict.confidence is not None else "")

    def _words(self) -> tuple[str, str]:
        session, selected = self._session, self._session.selected
        if session.frame is None:
            return "No picture", ""
        if session.opening and not session.gallery.classes:
            return "Opening", "The gallery is being read."
        if selected is None and session.result:
            words = "No object" if session.gallery.classes else "Ready"  # a solid thing is not outlined yet
            return words, "Hold something up, and press Space to enroll it."
        if session.answers_hidden:
            return "?", "Guess first."
        if not session.gallery.classes:
            return "New object", "Press Space to enroll it."
        if selected is None or selected.distance is None:
            return "Preparing", f"The {session.trainer.method} method is learning the gallery."
        verdict = selected.verdict
        if selected.label is not None:
            sure = (
                f"Distance {selected.distance:.3f}"
                if verdict.confidence is None
                else f"{min(verdict.confidence, 0.99):.0%} sure"
            )
            shows = f"{selected.visible:.0%} shows" if selected.visible < MOSTLY_VISIBLE else None
            enrolled = session.gallery.by_name.get(selected.label)
            printing = "Printing in doubt" if selected.alternatives else enrolled.printing if enrolled else ""
            return session.gallery.title_of(selected.label), " · ".join(
                str(part) for part in (printing, sure, verdict.blur, shows) if part
            )
        if verdict.is_enrolled:
            return "Unknown", "Too close to call. Space enrolls it."
        return "Unknown", "Nothing enrolled fits. Space enrolls it."

    def _legend_text(self, verdict: Verdict) -> str:
        colors = theme.colors()
        keys = [("■", colors.accent, "distance")]
        keys += [("●", colors.text, "by PBTIs alone")] * (verdict.pbti_distances is not None)
        keys.append(("┆", colors.warning, "limit"))
        entries = (f'<b style="color:{color}">{mark}</b> {name}' for mark, color, name in keys)
        return f'<span style="color:{colors.muted}">{"&nbsp;&nbsp;&nbsp; ".join(entries)}</span>'
