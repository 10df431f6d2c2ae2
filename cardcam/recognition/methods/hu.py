"""Hu's moment invariants, as signed roots."""

from cardcam.invariants.moments import hu_roots, unit_mean
from cardcam.recognition.nearest import Invariants, nearest_method

INVARIANTS = Invariants("hu roots", lambda gray: hu_roots(unit_mean(gray)), turns=1)
METHOD = nearest_method("Hu's seven moment invariants: they ignore rotation, but not blur", lambda _: INVARIANTS)
