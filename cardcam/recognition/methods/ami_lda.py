"""Almoosa, Bae and Juang's method."""

from cardcam.recognition.learned import learned_method
from cardcam.recognition.methods.ami import INVARIANTS

METHOD = learned_method("Affine moment invariants, weighted by learning from degraded copies", lambda _: INVARIANTS)
