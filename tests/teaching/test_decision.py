import numpy as np
import pytest

from cardcam.recognition.confidence import NAMING_CONFIDENCE
from cardcam.recognition.result import Verdict
from cardcam.teaching.lab.verification import decision

NEEDED = f"a name needs {NAMING_CONFIDENCE:.0%}."


@pytest.mark.parametrize(
    ("accepted", "confidence", "enrolled", "distance", "words"),
    [
        (True, 1.0, 1.0, 0.2, f"QH: 99% sure, and {NEEDED}"),
        (False, 0.99, 1.0, 0.7, "Unknown: QH is likeliest, but at a distance of 0.70; the limit is 0.60."),
        (False, 0.5, 0.99, 0.2, f"Unknown: too close to call. QH is only 50% likely, and {NEEDED}"),
        (False, 0.125, 0.2, 0.2, f"Unknown: probably no enrolled class. Even QH is only 12% likely, and {NEEDED}"),
    ],
)
def test_the_decision_gives_the_reason_that_counted(accepted, confidence, enrolled, distance, words):
    distances = np.array([0.1, distance])
    verdict = Verdict(distances, 0.6, 1.0, accepted, confidence=confidence, enrolled=enrolled, favorite=1)
    assert decision(verdict, "QH") == words
