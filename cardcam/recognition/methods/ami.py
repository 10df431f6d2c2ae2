"""Affine moment invariants, as signed roots."""

from cardcam.recognition.nearest import Invariants, nearest_method
from cardcam.vision.moments import ami_roots, unit_mean

INVARIANTS = Invariants("ami roots", lambda gray: ami_roots(unit_mean(gray)), turns=1)
METHOD = nearest_method("Eight affine moment invariants: they ignore slant, but not blur", lambda _: INVARIANTS)
