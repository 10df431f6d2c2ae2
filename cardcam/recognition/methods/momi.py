"""Flusser and Suk's moment invariants to blur, which the PBTIs were measured against."""

from cardcam.invariants.moments import momi
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.nearest import Invariants, nearest_method


def invariants(options: MethodOptions) -> Invariants:
    return Invariants(f"momi, order {options.order}", lambda gray: momi(gray, options.order))


METHOD = nearest_method("Moment invariants to blur and shift", invariants, ("invariants",))
