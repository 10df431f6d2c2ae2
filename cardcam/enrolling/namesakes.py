"""Find new snapshots that show a thing which is already enrolled under another name."""

from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np

from cardcam.finding.proposal import Proposal
from cardcam.gallery.model import Gallery
from cardcam.imaging.found import FoundObject
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.contest import Contest
from cardcam.progress import Progress
from cardcam.recognition.detection import Detection
from cardcam.recognition.verifier import Verifier

NEAR = 0.2  # by the ranking; two snapshots of one thing are nearer, so most pictures need no fit at all


def enrolled_twice(gallery: Gallery, new: Collection[str], progress: Progress) -> Iterator[tuple[str, str]]:
    """(digest, other class) for those of the `new` digests that an older snapshot of another class would name."""
    if len(gallery.classes) < 2 or not new:
        return
    verifier = Verifier(gallery, progress, None)
    is_new = np.array([snapshot.digest in new for snapshot in gallery.snapshots])
    for done, own in enumerate(np.flatnonzero(is_new).tolist()):
        progress(done, len(new))
        snapshot = gallery.snapshots[own]
        later = is_new & (np.arange(len(is_new)) > own)
        matcher = replace(
            verifier.matcher(Pyramid(snapshot.load())), left_out=later | (verifier.classes == verifier.classes[own])
        )
        found = FoundObject.of(snapshot.outline)
        proposal = Proposal(found.outline, 1, is_card=False) if found.corners is None else Proposal(found.corners, 1)
        shortlist = matcher.shortlist(proposal)
        if shortlist.hypotheses and shortlist.hypotheses[0].distance < NEAR:
            nearest = shortlist.hypotheses[0]
            contest = Contest(shortlist, matcher.candidates([(nearest, matcher.rough(nearest))]))
            if Detection.of(proposal, contest, matcher.sight).named:
                yield snapshot.digest, gallery.names[verifier.classes[nearest.template]]
