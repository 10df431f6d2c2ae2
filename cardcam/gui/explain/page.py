"""The Explain page: chooses what to explain, and joins the tabs, the sliders and the lessons."""

from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QHideEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from cardcam.card_names import with_suit
from cardcam.gui import theme
from cardcam.gui.explain.bare_window import BareWindow
from cardcam.gui.explain.lesson_card import LessonCard
from cardcam.gui.explain.runner import Runner, Work
from cardcam.gui.explain.sliders import Sliders
from cardcam.gui.explain.topics.distances import DistancesTopic
from cardcam.gui.explain.topics.learning import LearningTopic
from cardcam.gui.explain.topics.moments import MomentsTopic
from cardcam.gui.explain.topics.phases import PhasesTopic
from cardcam.gui.explain.topics.recognizer import RecognizerTopic
from cardcam.gui.explain.topics.swap import SwapTopic
from cardcam.gui.explain.topics.tiles import TilesTopic
from cardcam.gui.explain.topics.topic import Topic
from cardcam.gui.explain.topics.verifier import VerifierTopic
from cardcam.gui.figure_menu import drop_down
from cardcam.gui.session import Session
from cardcam.gui.widgets import GAP, PADDING, STRETCH, Panel, button, column, label, row
from cardcam.invariants.phase import PAPER_RADIUS
from cardcam.progress import Progress
from cardcam.teaching.lab.conditions import KNOBS, Conditions
from cardcam.teaching.lab.lessons import LESSONS, Lesson
from cardcam.teaching.lab.scenes import scene
from cardcam.teaching.lab.trial import Lab, Subject

# Text grows with the page, since a projector's extra pixels do not make it any larger.
TEXT_PIXELS = (11, 26)
PAGE_IN_EMS = (88, 42)
NO_OBJECT = "No object is in view. Show one, or pick a lesson."
SOLID = (
    "This is a solid thing. A pretrained network knows it by its parts and colors, and no PBTI or blur fit is used.\n"
    "These pages explain flat objects: show a card, or pick a lesson."
)
TOPICS = (
    RecognizerTopic,
    TilesTopic,
    VerifierTopic,
    PhasesTopic,
    DistancesTopic,
    SwapTopic,
    MomentsTopic,
    LearningTopic,
)

T = TypeVar("T", bound=Topic)


class ExplainPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.setMinimumSize(*(TEXT_PIXELS[0] * ems for ems in PAGE_IN_EMS))
        self.lesson: Lesson | None = None
        self._session = session
        self._subject: Subject | None = None
        self._outcome: Any = None
        self._look: tuple[theme.Colors, int] | None = None

        self.sliders, self.lesson_card = Sliders(), LessonCard()
        self.runner = Runner(self, self._next_work)
        self._pacer = QTimer(self, singleShot=True)
        self._lay_out()
        BareWindow(self)

        self.sliders.changed.connect(self.runner.ask)
        self.sliders.touched.connect(lambda knob: self.tab(DistancesTopic).plot_along(knob))
        self.tabs.currentChanged.connect(self._start_over)
        self.lesson_card.closed.connect(partial(self.open_lesson, None))
        self.runner.done.connect(self._present)
        self.runner.failed.connect(self._say)
        self.runner.progressed.connect(self._show_progress)
        self._pacer.timeout.connect(self._follow_session)
        session.updated.connect(self._follow_session)
        session.feed.changed.connect(self._follow_session)
        theme.changed.connect(self._follow_theme)

    @property
    def topic(self) -> Topic:
        return self.tab(TOPICS[self.tabs.currentIndex()])

    def tab(self, kind: type[T]) -> T:
        """Built when first needed: all of them at once would stall the window."""
        if (topic := self._stack.findChild(kind)) is None:
            self._stack.addWidget(topic := kind())
            topic.changed.connect(self.runner.ask)
            topic.rearranged.connect(self._name_figures_button)
        return topic

    @property
    def settled(self) -> bool:
        """Whether the current tab shows the outcome of the last change."""
        return self._stack.currentWidget() is self.topic and not self.runner.busy

    def show_topic(self, title: str) -> None:
        self.tabs.setCurrentIndex([topic.title for topic in TOPICS].index(title))

    def open_lesson(self, lesson: Lesson | None) -> None:
        """With None, go back to the source."""
        self.lesson = lesson
        for each, opener in zip(LESSONS, self.lesson_buttons, strict=True):
            opener.setChecked(each is lesson)
        if lesson:
            self.lesson_card.show_lesson(lesson)
            self.tab(PhasesTopic).set_radius(PAPER_RADIUS)
            self.tab(PhasesTopic).choose(*lesson.frequency)
            self.tab(DistancesTopic).plot_along(next(knob for knob in KNOBS if knob.field == lesson.knob))
            self.tab(SwapTopic).partner = lesson.partner
            self.tab(LearningTopic).learn_from(lesson.learned)
            self.tab(RecognizerTopic).use_pbtis.setChecked(True)
            self.show_topic(lesson.topic)
        else:
            self.lesson_card.hide()
        self.sliders.set_conditions(lesson.conditions if lesson else Conditions())
        self._start_over()

    def showEvent(self, event: QShowEvent) -> None:
        self._restyle()
        self._start_over()

    def hideEvent(self, event: QHideEvent) -> None:
        self.runner.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._restyle()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.ParentChange:  # before the window's style reaches it, which saves doing it twice
            self._restyle()

    def _lay_out(self) -> None:
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setAccessibleName("Topics")
        self.message = label(role="muted", wrap=True)
        self.message.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._stack = QStackedWidget()
        self._stack.addWidget(Panel(column(self.message, margin=PADDING)))
        for topic in TOPICS:
            self.tabs.addTab(topic.title)
        self.freeze = button("Freeze", lambda: self._session.set_frozen(not self._session.frozen))
        self.next_object = button("Next object", self._next_object)
        self.figures_button = button("Figures", self._offer_figures)
        self.figures_button.setToolTip("Enlarge, copy or save a figure. Or double-click one, or right-click it")
        self.sliders.add_column(self.freeze, self.next_object)
        self.sliders.add_column(self.figures_button)
        self.lesson_buttons = [
            button(f"{number} {lesson.button}", partial(self.open_lesson, lesson), "flat")
            for number, lesson in enumerate(LESSONS, 1)
        ]
        for opener, lesson in zip(self.lesson_buttons, LESSONS, strict=True):
            opener.setToolTip(lesson.title)
            opener.setAccessibleName(f"Lesson: {lesson.title}")
        for each in (self.freeze, *self.lesson_buttons):
            each.setCheckable(True)
        lessons = row(label("Lessons", "muted"), *self.lesson_buttons, gap=0)
        lessons.insertSpacing(1, GAP // 2)
        heading = row(self.tabs, STRETCH, lessons)
        layout = column(heading, self.lesson_card, self._stack, self.sliders, margin=GAP, gap=GAP)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.lesson_card.hide()

    def _follow_theme(self) -> None:
        if self.isVisible():
            self._restyle()

    def _restyle(self) -> None:
        fitting = min(self.width() // PAGE_IN_EMS[0], self.height() // PAGE_IN_EMS[1])
        colors, pixels = look = theme.colors(), min(max(fitting, TEXT_PIXELS[0]), TEXT_PIXELS[1])
        if look == self._look:
            return
        self._look, pad = look, round(0.6 * pixels)
        self.setStyleSheet(f"""
            QWidget {{ font-size: {pixels}px; }}
            QTabBar::tab {{ padding: 6px {pad}px; border-radius: 6px; color: {colors.muted}; font-weight: 600; }}
            QPushButton[role="flat"] {{ padding: 5px {pad // 2}px; }}
            QTabBar::tab:hover, QTabBar::tab:focus {{ color: {colors.text}; }}
            QTabBar::tab:selected {{ background: {colors.accent}; color: {colors.on_accent}; }}
            #lesson {{ background: {colors.accent_wash}; }}
        """)
        if self._outcome is not None:
            self._present(self._outcome)

    def _offer_figures(self) -> None:
        if self.topic.enlarged:
            self.topic.enlarge(None)
        else:
            drop_down(self.figures_button, self.topic.list_figures)

    def _name_figures_button(self) -> None:
        self.figures_button.setText(text := "Show all" if self.topic.enlarged else "Figures")
        self.figures_button.setAccessibleName(text)

    def _next_object(self) -> None:
        self._pacer.stop()
        self._session.select_next()

    def _start_over(self) -> None:
        """What is on show, and what is on its way, belong to another tab or scene."""
        self.runner.cancel()
        self._pacer.stop()
        self.topic.enlarge(None)
        self._say("")
        self._subject = None
        self._follow_session()
        if not self.runner.busy:
            self.runner.ask()

    def _follow_session(self) -> None:
        if not self.isVisible():
            return
        session = self._session
        self.freeze.setChecked(session.frozen)
        self.freeze.setEnabled(self.lesson is None)
        self.next_object.setEnabled(not self.lesson and bool(session.result and len(session.result.objects) > 1))
        if self.topic.answers_hidden != session.answers_hidden:
            self.topic.answers_hidden = session.answers_hidden
            if self._outcome is not None:
                self._present(self._outcome)
        if self.lesson:
            return
        if not (session.frame and session.result and session.selected):
            self._subject = None
            self._say(session.feed.status.message or (NO_OBJECT if session.result else ""))
        elif session.selected.found.solid:
            self._subject = None
            self._say(SOLID)
        elif not (self._subject and self._subject.recognized is session.selected):
            if self._pacer.isActive() and self._subject and not session.frozen:
                return
            self._subject = Subject(session.frame.picture, session.selected, session.gallery)
            # Resting as long as the last job took leaves recognition its share of the processor.
            self._pacer.start(round(1000 * max(self.topic.pace, 2 * min(self.runner.last_seconds, 1))))
            self.runner.ask()

    def _next_work(self) -> Work | None:
        lesson, subject, conditions, job = self.lesson, self._subject, self.sliders.conditions, self.topic.job()

        def work(lab: Lab, progress: Progress) -> Any:
            chosen = scene(lesson.card, lesson.deck) if lesson else subject
            assert chosen is not None
            return job(lab.trial(chosen, conditions, progress), progress)

        return work if self.isVisible() and (lesson or subject) else None

    def _present(self, outcome: Any) -> None:
        if self.lesson or self._subject:
            self._outcome = outcome
            self.topic.spelled = with_suit if self.lesson else self._session.gallery.spelled
            self.topic.present(outcome)
            self._stack.setCurrentWidget(self.topic)
            self.figures_button.setEnabled(True)

    def _say(self, message: str) -> None:
        self._outcome = None
        self.message.setText(message)
        self._stack.setCurrentIndex(0)
        self.figures_button.setEnabled(False)

    def _show_progress(self, done: int, total: int) -> None:
        if self.lesson or self._subject:
            self.message.setText(f"Preparing… {done} of {total}")
