"""The default method: rank every class cheaply, then ask of the best few whether a real blur of them gives the view."""

from cardcam.recognition.method import Method
from cardcam.recognition.methods.verified.classifier import Verifier

METHOD = Method("Ranks by PBTIs, then checks that a real blur of the snapshot gives the view", Verifier, thorough=True)
