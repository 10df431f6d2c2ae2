"""The method, and those of its options that apply."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QDialog, QDoubleSpinBox, QFormLayout, QSpinBox, QWidget

from cardcam.gui.tasks import run_task
from cardcam.gui.trainer import Trainer
from cardcam.gui.widgets import STRETCH, button, check_box, column, label, row
from cardcam.recognition.method import DEGRADATIONS, OPTION_RANGES, Method, MethodOptions
from cardcam.recognition.methods import METHOD_NAMES, method_named


class MethodChooser(QWidget):
    def __init__(self, trainer: Trainer) -> None:
        super().__init__()
        self._trainer = trainer
        self._methods: dict[str, Method] = {}
        self.methods = QComboBox()
        self.methods.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.methods.setAccessibleName("Method")
        self.methods.addItems(METHOD_NAMES)
        self.methods.textActivated.connect(trainer.set_method)
        self.options_button = button("Options…", self._show_options)
        self.setLayout(parts := row(label("Method"), self.methods, self.options_button))
        parts.setStretchFactor(self.methods, 1)
        trainer.changed.connect(self._follow)
        self._follow()
        run_task(self, lambda _: {name: method_named(name) for name in METHOD_NAMES}, self._describe)

    def _describe(self, methods: dict[str, Method]) -> None:
        self._methods = methods
        for index, method in enumerate(methods.values()):
            self.methods.setItemData(index, method.summary, Qt.ItemDataRole.ToolTipRole)
        self._follow()

    def _follow(self) -> None:
        method = self._methods.get(self._trainer.method)
        self.methods.setCurrentText(self._trainer.method)
        self.methods.setToolTip(method.summary if method else "")
        self.options_button.setEnabled(bool(method and method.options))

    def _show_options(self) -> None:
        OptionsDialog(self._trainer, self._methods[self._trainer.method], self).open()


class OptionsDialog(QDialog):
    """Each change takes effect at once."""

    def __init__(self, trainer: Trainer, method: Method, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle(f"Options of {trainer.method}")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(360)
        self._trainer, options = trainer, trainer.options
        self.invariants, self.slices = QSpinBox(), QSpinBox()
        self.strength = QDoubleSpinBox(decimals=1, singleStep=0.1, suffix=" ×")
        for name, box in (("invariants", self.invariants), ("slices", self.slices)):
            box.setRange(*map(int, OPTION_RANGES[name]))
            box.setValue(getattr(options, name))
        self.strength.setRange(*OPTION_RANGES["strength"])
        self.strength.setValue(options.strength)
        for number in (self.invariants, self.slices, self.strength):
            number.setKeyboardTracking(False)
            number.valueChanged.connect(self._apply)
        self.degradations = {kind: check_box(kind, kind in options.degradations) for kind in DEGRADATIONS}
        for check in self.degradations.values():
            check.clicked.connect(self._apply)
        checks = QWidget()
        checks.setLayout(column(*self.degradations.values(), gap=4))

        form = QFormLayout(self, verticalSpacing=10)
        form.addRow(label(method.summary + ".", "muted", wrap=True))
        for name, title, field in (
            ("invariants", "&Invariants (10 and 18 in the papers)", self.invariants),
            ("slices", "Bispectrum &slices", self.slices),
            ("degradations", "&Train on copies with", checks),
            ("strength", "St&rength of the damage", self.strength),
        ):
            form.addRow(title, field)
            form.setRowVisible(field, name in method.options)
        form.addRow(row(STRETCH, button("Done", self.accept, "primary")))

    def _apply(self) -> None:
        kinds = tuple(kind for kind, check in self.degradations.items() if check.isChecked())
        if not kinds:  # training needs at least one
            kinds = self._trainer.options.degradations
            self.degradations[kinds[0]].setChecked(True)
        options = MethodOptions(self.invariants.value(), self.slices.value(), kinds, self.strength.value())
        self._trainer.set_method(self._trainer.method, options)
