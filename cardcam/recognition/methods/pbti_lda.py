"""Both papers at once: one's invariants, and the other's way to learn."""

from cardcam.invariants.subspace import on_circle
from cardcam.recognition.learned import learned_method
from cardcam.recognition.method import MethodOptions
from cardcam.recognition.methods import pbti
from cardcam.recognition.nearest import Invariants


def invariants(options: MethodOptions) -> Invariants:
    angles = pbti.invariants(options)
    return Invariants(f"{angles.recipe}, on a circle", lambda gray: on_circle(angles.describe(gray)))


METHOD = learned_method("PBTIs, weighted by learning from degraded copies", invariants, pbti.METHOD.options)
