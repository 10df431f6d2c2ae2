"""What the judge saw, for people to look at."""

from dataclasses import dataclass

import numpy as np

from cardcam.imaging.arrays import Floats, Picture
from cardcam.imaging.geometry import turned
from cardcam.matching.judge import SHOWN, Opinion
from cardcam.matching.kernel import Kernel
from cardcam.matching.pose import SIDE, Pose


@dataclass(frozen=True, eq=False)
class Evidence:
    """The pictures are squares, and stand as the snapshot does."""

    _opinion: Opinion
    _kernel: Kernel
    _pose: Pose

    @property
    def seen(self) -> Picture:
        return self._upright(self._opinion.exhibit[:3].transpose(1, 2, 0))

    @property
    def expected(self) -> Picture:
        """The snapshot, blurred and lit to match."""
        return self._upright(self._opinion.exhibit[3:6].transpose(1, 2, 0))

    @property
    def differs(self) -> Floats:
        """Per cell of a coarse grid, the probability that the print differs there."""
        return self._upright(self._opinion.differs)

    @property
    def kernel(self) -> Floats:
        """The estimated blur, centered, in the same pixels as the pictures."""
        return self._upright(np.fft.fftshift(self._kernel.weights(SIDE))[SHOWN])

    def _upright(self, square: Floats) -> Floats:
        return np.ascontiguousarray(turned(square, self._pose.orientation))
