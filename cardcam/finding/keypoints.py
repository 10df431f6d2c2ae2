"""Keypoints against the gallery, for busy prints that show no corners: covered cards, and covers that the frame cuts.

They are slow and die under blur, so they are asked only about what is left unexplained.
"""

import math
import weakref
from collections.abc import Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from cardcam.finding.proposal import Hypothesis, Proposal
from cardcam.imaging.arrays import Floats, Integers, Mask, Picture, Points
from cardcam.imaging.geometry import (
    UNIT_SQUARE,
    area,
    filled,
    from_unit_square,
    is_plausible,
    mapped,
    overlap,
    signed_area,
)
from cardcam.imaging.pyramid import Pyramid

SNAPSHOT_SIDE = 220  # pixels; an enrolled object is scaled to the area of this square
OBJECT_SIDE = 140  # the same for one in a frame. SIFT doubles every picture, and its time goes with the area.
FRAME_SIDES = (400, 640)  # the least and the most
PER_SNAPSHOT = 350
PER_FRAME = 2000
NEIGHBORS = 8
STANDS_OUT = 0.8  # of the squared distance to the last neighbor; twins share marks, so the second tells nothing
TOLERANCE = 0.05  # of the object's size; banknotes are not flat
FEWEST = 6  # matches
FEWEST_PLACES = 9  # that agree with a pose; the lines of text and the frame of a series give fewer by chance
MOST_MATCHES = 250  # of one template
TEMPLATES_TRIED = 16
COPIES = 3
BUSY = 0.004  # share of a frame that must be edges, for keypoints to be worth their time
CONTEXT = 16  # pixels

_BUILDER = ThreadPoolExecutor(1, "keypoints")


def keypoints_of(crop: Picture, outline: Points, corners: Points) -> Floats:
    """n × 132: the place in the face's coordinates, the size and direction there as a step, and the descriptor."""
    pyramid, scale = Pyramid(crop), min(SNAPSHOT_SIDE / math.sqrt(area(corners) + 1), 2)
    ends, descriptors = _detected(pyramid, scale, filled(outline, crop.shape), PER_SNAPSHOT)
    ends = mapped(ends, np.linalg.inv(from_unit_square(corners))) if len(ends) else ends
    return np.hstack([ends.reshape(-1, 4), descriptors]).astype(np.float16)


class KeypointIndex:
    def __init__(self, tables: Mapping[int, Floats], lengths: Floats) -> None:
        """`keypoints_of` some templates by their numbers, and each face's height over its width."""
        self._tables, self._lengths = tables, lengths

    def is_ready(self) -> bool:
        """Whether `proposals` need not wait for the search tree. The first question starts it, on another thread."""
        return self._known.done()

    @cached_property
    def _known(self) -> Future[tuple[Any, Points, Integers]]:
        known = _BUILDER.submit(_search_tree, self._tables)
        weakref.finalize(self, known.cancel)  # each edit of the gallery makes a new index
        return known

    def proposals(self, pyramid: Pyramid, where: Mask, size: float) -> list[Proposal]:
        """A proposal per place, with a hypothesis for each template that fits there; most keypoints first.

        Objects are about as large as a square of this `size`, and `where` may have any size.
        """
        if not _is_busy(pyramid, where):
            return []
        building = self._known
        scale = min(np.clip(OBJECT_SIDE / size, *np.divide(FRAME_SIDES, math.sqrt(math.prod(pyramid.size)))), 1.3)
        seen, descriptors = _detected(pyramid, scale, where, PER_FRAME)
        tree, known, owners = building.result()
        if len(seen) < FEWEST or tree is None:
            return []
        near, apart = tree.knnSearch(descriptors, NEIGHBORS, params={"checks": 48})
        rows, columns = np.nonzero(apart < STANDS_OUT * apart[:, -1:])
        matches = near[rows, columns]
        nearest = np.argsort(apart[rows, columns] / apart[rows, -1])
        groups = [nearest[owners[matches[nearest]] == each][:MOST_MATCHES] for each in np.unique(owners[matches])]
        votes = [
            (self._agreeing(known[matches[g]], seen[rows[g]], owners[matches[g[0]]]), g)
            for g in groups
            if len(g) >= FEWEST
        ]
        hypotheses = []
        for agreeing, group in sorted(votes, key=lambda vote: -vote[0].sum(axis=1).max())[:TEMPLATES_TRIED]:
            template = int(owners[matches[group[0]]])
            hypotheses += _hypotheses(
                template, known[matches[group], 0], seen[rows[group], 0], agreeing, self._lengths[template]
            )
        places: list[list[Hypothesis]] = []
        for each in sorted(hypotheses, key=lambda each: -each.keypoints):
            place = next((place for place in places if overlap(place[0].corners, each.corners) > 0.4), None)
            places.append([each]) if place is None else place.append(each)
        return [Proposal(place[0].corners, 0, hypotheses=tuple(place)) for place in places]

    def _agreeing(self, known: Points, seen: Points, template: int) -> Mask:
        """[i, j]: whether match j lies about where match i, by its own size and direction, says that it should."""
        source, target = known @ np.array([1, 1j * self._lengths[template]]), seen @ np.array([1, 1j])
        source, target = source.astype(np.complex64), target.astype(np.complex64)
        turn = (target[:, 1] - target[:, 0]) / (source[:, 1] - source[:, 0] + 1e-9)
        expected = turn[:, None] * (source[:, 0] - source[:, :1])
        close = np.abs(target[:, 0] - target[:, :1] - expected) < 0.45 * np.abs(expected) + 0.05 * np.abs(turn[:, None])
        return np.asarray(close & (np.square(np.abs(turn - turn[:, None])) < 0.42 * np.abs(turn * turn[:, None])))


def _search_tree(tables: Mapping[int, Floats]) -> tuple[Any, Points, Integers]:
    """Also gives each keypoint's place and template. It takes seconds for hundreds of templates."""
    table = np.concatenate(list(tables.values())).astype(np.float32)
    owners = np.repeat(list(tables), [len(each) for each in tables.values()])
    cv2.setRNGSeed(0)
    tree = cv2.flann.Index(table[:, 4:], {"algorithm": 1, "trees": 4}) if len(table) >= NEIGHBORS else None
    return tree, table[:, :4].reshape(-1, 2, 2), owners


def _is_busy(pyramid: Pyramid, where: Mask) -> bool:
    scale = 240 / max(pyramid.size)
    size = (max(round(pyramid.size[0] * scale), 1), max(round(pyramid.size[1] * scale), 1))
    edges = cv2.bitwise_and(cv2.Canny(pyramid.resized(size), 40, 100), cv2.resize(where.view(np.uint8), size))
    return bool(np.count_nonzero(edges) > BUSY * edges.size)


def _hypotheses(template: int, known: Points, seen: Points, agreeing: Mask, length: float) -> list[Hypothesis]:
    hypotheses, free = [], np.ones(len(known), bool)
    for _ in range(COPIES):
        group = agreeing[np.argmax((agreeing & free).sum(axis=1) * free)] & free
        if group.sum() < FEWEST:
            break
        source, target = known[group], seen[group]
        size = np.sqrt(target.var(axis=0).sum() / (source.var(axis=0) @ (1, length**2) + 1e-9) * length)
        if fitted := _placed(source, target, TOLERANCE * size):
            hypotheses.append(Hypothesis(template, fitted[0], keypoints=fitted[1]))
        free &= ~group
    return hypotheses


def _placed(source: Points, target: Points, tolerance: float) -> tuple[Points, int] | None:
    """The face's corners, and how many places agree. Perspective is believed only from many keypoints."""
    affine, inliers = cv2.estimateAffine2D(source, target, ransacReprojThreshold=tolerance, maxIters=300)
    if affine is None:
        return None
    options = [(np.vstack([affine, [0, 0, 1]]), inliers)]
    if len(source) >= 2 * FEWEST:
        homography, more = cv2.findHomography(source, target, cv2.USAC_DEFAULT, tolerance, maxIters=300)
        if homography is not None and more.sum() >= 2 * FEWEST:
            options.insert(0, (homography, more))
    for matrix, agreed in options:
        corners = mapped(UNIT_SQUARE, matrix)
        count = min(len(np.unique(points[agreed.ravel() > 0] @ (1, 1j))) for points in (source, target))
        if count >= FEWEST_PLACES and is_plausible(corners) and signed_area(corners) > 0:
            return corners, count
    return None


def _detected(pyramid: Pyramid, scale: float, where: Mask, most: int) -> tuple[Points, Floats]:
    """n × 2 × 2, each keypoint and the tip of its arrow, and their RootSIFT descriptors."""
    width, height = (max(round(side * scale), 1) for side in pyramid.size)
    gray = cv2.cvtColor(pyramid.resized((width, height)), cv2.COLOR_BGR2GRAY)
    mask = cv2.resize(where.view(np.uint8), (width, height), interpolation=cv2.INTER_NEAREST_EXACT)
    left, top, across, down = cv2.boundingRect(mask)  # SIFT takes as long for what is masked as for what is not
    left, top = max(left - CONTEXT, 0), max(top - CONTEXT, 0)
    box = np.s_[top : top + down + 2 * CONTEXT, left : left + across + 2 * CONTEXT]
    points, descriptors = cv2.SIFT.create(most, contrastThreshold=0.02).detectAndCompute(gray[box], mask[box])
    if not points:
        return np.empty((0, 2, 2), np.float32), np.empty((0, 128), np.float32)
    x, y, size, angle = np.array([(*point.pt, point.size, math.radians(point.angle)) for point in points]).T
    ends = np.stack([np.c_[x, y], np.c_[x + 4 * size * np.cos(angle), y + 4 * size * np.sin(angle)]], axis=1)
    return ((ends + (left, top) + 0.5) / scale - 0.5).astype(np.float32), np.sqrt(
        descriptors / (descriptors.sum(axis=1, keepdims=True) + 1e-6)
    )
