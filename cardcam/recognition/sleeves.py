"""A card in a sleeve or a binder's pocket is outlined by that, and ranks badly until its own place is tried."""

import numpy as np

from cardcam.finding.proposal import Proposal
from cardcam.imaging.geometry import from_unit_square, mapped
from cardcam.matching.contest import Matcher
from cardcam.matching.index import Index
from cardcam.matching.ranking import Shortlist

TRADING_CARD = (1.3, 1.55)  # its length, in widths
MOST_BLANK = 0.4  # of its face; playing cards are barer
SNUG = 0.2  # ranking distance within which the outline is the card's own
BETTER_BY = 0.03  # ranking distance; of several tries, one is a little nearer by chance
# The room at the left, right, top and bottom, as shares of the sleeve: tight, loose, and slid to each side.
ROOMS = (
    (0.03, 0.03, 0.025, 0.025),
    (0.06, 0.06, 0.045, 0.045),
    (0.04, 0.04, 0.07, 0.01),
    (0.04, 0.04, 0.01, 0.07),
    (0.08, 0.02, 0.035, 0.035),
    (0.02, 0.08, 0.035, 0.035),
)


def is_trading_card(index: Index, template: int, blank: float) -> bool:
    return bool(TRADING_CARD[0] < index.lengths[template] < TRADING_CARD[1] and blank < MOST_BLANK)


def may_be_sleeved(matcher: Matcher, proposal: Proposal, shortlist: Shortlist) -> bool:
    """Whether it is a new outline that is most like a trading card, and not very like that."""
    if not (proposal.is_card and shortlist.hypotheses) or proposal.hypotheses:
        return False
    nearest = shortlist.hypotheses[0]
    blank = matcher.kinship(nearest.template).blank
    return nearest.distance > SNUG and is_trading_card(matcher.ranker.index, nearest.template, blank)


def within_sleeve(matcher: Matcher, proposal: Proposal, shortlist: Shortlist) -> Shortlist:
    """The shortlist of a card that lies within the outline, if that is the better one."""
    to_frame = from_unit_square(proposal.outline)
    cards = [[(left, top), (1 - right, top), (1 - right, 1 - low), (left, 1 - low)] for left, right, top, low in ROOMS]
    inner = matcher.ranker.at_one_of([mapped(np.array(corners, np.float32), to_frame) for corners in cards])
    return inner if inner.distances.min() < shortlist.distances.min() - BETTER_BY else shortlist
