"""Affine moment invariants, as signed roots."""

from cardcam.invariants.moments import ami_roots, unit_mean
from cardcam.recognition.nearest import Invariants, nearest_method

INVARIANTS = Invariants("ami roots", lambda gray: ami_roots(unit_mean(gray)), turns=1)
METHOD = nearest_method("Eight affine moment invariants: they ignore slant, but not blur", lambda _: INVARIANTS)
