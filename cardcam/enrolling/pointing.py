"""Find what the user has clicked on, to enroll that in place of a picture's main object."""

import numpy as np

from cardcam.enrolling.frame_subject import Located
from cardcam.enrolling.outlining import Quad
from cardcam.enrolling.subject import Doubt, flat_guess
from cardcam.imaging.arrays import Picture
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import overlap
from cardcam.recognition.recognizer import Recognizer
from cardcam.things.download import is_downloaded
from cardcam.things.subject import thing_in

SAME_OUTLINE = 0.7  # intersection over union


def subject_at(
    picture: Picture, point: tuple[float, float], recognizer: Recognizer, present: FoundObject
) -> Located | None:
    """The card at a point, or else the solid thing; None if there is neither. Raises ModelMissing.

    A click on the `present` outline says that it is wrong, so a box that was taken for a card becomes a thing.
    """
    cards = [
        each
        for each in recognizer.recognize(picture).objects
        if each.found.corners is not None and each.found.contains(*point)
        if present.solid or overlap(each.found.hull, present.hull) < SAME_OUTLINE
    ]
    card = min(cards, key=lambda each: each.found.area, default=None)
    is_sure = card and (card.label or _is_surely_flat(picture, card.found) or not is_downloaded())
    if not is_sure and (thing := thing_in(picture, point)):
        return Located(thing, recognizer.identify(picture, thing).label)
    return Located(card.found, card.label) if card else None


def _is_surely_flat(picture: Picture, found: FoundObject) -> bool:
    """Whether Space would take it for a card without a doubt, if it were alone in the picture."""
    left, top, width, height = Quad.around(found, (picture.shape[1], picture.shape[0])).window()
    guess = flat_guess(np.ascontiguousarray(picture[top : top + height, left : left + width]), scan_possible=False)
    if guess.found is None or guess.doubt is not Doubt.NONE:
        return False
    return overlap(guess.found.hull + np.array([left, top], np.float32), found.hull) > SAME_OUTLINE
