import gc
import weakref

from PySide6.QtCore import QTimer

from cardcam.gui import responsiveness


class Cycle:
    def __init__(self):
        self.itself = self


def test_cycles_are_collected_however_many_come_at_once_and_however_long_they_lived(qapp):
    early = weakref.ref(Cycle())
    collector = responsiveness.Collector(qapp)
    timer = collector.findChild(QTimer)
    timer.stop()
    burst = [Cycle() for _ in range(30_000)]
    lived = weakref.ref(burst[0])
    for tick in range(responsiveness.FULL_EVERY):
        timer.timeout.emit()
        if tick == 2 * responsiveness.OLDER_EVERY:
            del burst
    collector.deleteLater()
    assert (early(), lived(), gc.isenabled()) == (None, None, False)
