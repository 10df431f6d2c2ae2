from cardcam.recognition.method import Method
from cardcam.recognition.verifier import Verifier

METHOD = Method(
    "Ranks by PBTIs of tiles, then fits the best few and judges where their print differs",
    lambda gallery, _, progress, earlier: Verifier(gallery, progress, earlier),
)
