import pytest

from cardcam.recognition.arguments import as_gallery
from cardcam.teaching.symmetric_deck import why_it_fails


@pytest.mark.parametrize(
    ("method", "gallery", "fails"),
    [("pbti", "demo", True), ("momi", "demo", True), ("pbti", "demo:pictures", False), ("pbti-tiles", "demo", False)],
)
def test_only_invariants_of_the_whole_fail_and_only_on_a_symmetric_deck(method, gallery, fails):
    assert ("upside down" in (why_it_fails(method, as_gallery(gallery)) or "")) == fails
