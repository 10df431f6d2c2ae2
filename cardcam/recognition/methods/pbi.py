"""Doubled phases. They ignore blur but not shift, so they lean on flattening to put the object in its place."""

from cardcam.invariants.phase import pbi, phase_distance
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.nearest import Invariants, nearest_method


def invariants(options: MethodOptions) -> Invariants:
    return Invariants(f"pbi, radius {options.radius:.3f}", lambda gray: pbi(gray, options.radius), phase_distance)


METHOD = nearest_method("Phase blur invariants: they ignore blur, but not a shift", invariants, ("invariants",))
