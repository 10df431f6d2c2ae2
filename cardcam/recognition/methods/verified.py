from cardcam.recognition.method import Method
from cardcam.recognition.verifier import Verifier

METHOD = Method(
    "Ranks by PBTIs, pattern and color, then blurs the best few to match and checks them",
    lambda gallery, _, progress, earlier: Verifier(gallery, progress, earlier),
)
