"""Tangents of phases, the forerunner of the PBIs."""

from cardcam.invariants.phase import spei
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.nearest import Invariants, nearest_method


def invariants(options: MethodOptions) -> Invariants:
    return Invariants(f"spei, radius {options.radius:.3f}", lambda gray: spei(gray, options.radius))


METHOD = nearest_method("Tangents of the phase: they ignore blur, but noise throws them", invariants, ("invariants",))
