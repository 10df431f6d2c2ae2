"""The published method: PBTIs of the gray view, and the nearest snapshot."""

import numpy as np

from cardcam.imaging.arrays import Floats, Light
from cardcam.invariants.phase import pbti, phase_distance
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.nearest import Invariants, nearest_method


def invariants(options: MethodOptions) -> Invariants:
    def describe(gray: Light) -> Floats:
        return np.concatenate([pbti(gray, options.radius, k=k + 1) for k in range(options.slices)], axis=-1)

    return Invariants(f"pbti, radius {options.radius:.3f}, {options.slices} slices", describe, phase_distance)


METHOD = nearest_method("The paper's phase blur-translation invariants", invariants, ("invariants", "slices"))
