"""Tell when a method is bound to fail on a gallery, because its objects look the same after a half turn."""

from cardcam.gallery.model import Gallery
from cardcam.recognition.method import Sighting
from cardcam.teaching.experiments.card_run.symmetry import SYMMETRIC_BELOW, asymmetry

BLIND_METHODS = ("pbti", "pbi", "spei", "momi", "pbti-lda")  # invariants of the whole view to every symmetric blur
REMEDY = "pbti-tiles"
SAMPLED = 13  # classes


def why_it_fails(method: str, gallery: Gallery) -> str | None:
    """None unless most of the gallery is symmetric, and the method cannot see past that."""
    if method not in BLIND_METHODS or len(gallery.classes) < 2:
        return None
    sample = gallery.classes[:: 1 + len(gallery.classes) // SAMPLED]
    symmetric = sum(asymmetry(Sighting.of(entry.snapshots[0]).view) < SYMMETRIC_BELOW for entry in sample)
    if symmetric <= len(sample) / 2:
        return None
    return f"Most of these look the same upside down, and {method} cannot tell such things apart."
