"""Other ways to name a card from one snapshot. None of them may answer "unknown" for a card that it has found.

All get the same frames and snapshots as cardcam.

SIFT runs on the whole frame, against one FLANN index of the gallery. A deck repeats its pips, which defeats the usual
ratio test, so each keypoint votes with all its near neighbors. Of the eight leading classes, the one with the most
RANSAC inliers wins.

Correlation, the perceptual hash and DINOv2 see the object flattened from the outline in cardcam's own result, and
compare it with each snapshot either way up. Their times leave out finding it. DINOv2's gallery also holds six copies of
each snapshot, blurred in linear light: defocus of 0.05 and 0.1, and motion of 0.25 in four directions.
"""

from collections.abc import Callable, Sequence
from typing import Any

import cv2
import numpy as np

from cardcam.gallery.model import Gallery
from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.blur import convolve, disc_kernel, line_kernel
from cardcam.imaging.found import FoundObject
from cardcam.imaging.geometry import box_around, upright
from cardcam.imaging.light import to_light, to_picture

Namer = Callable[[Picture, FoundObject | None], str | None]
"""Takes a frame, and the object that cardcam found in it."""
Kernel = Callable[[float], Floats]
"""A blur for an object that is this many pixels wide."""

BLURRED_COPIES: list[Kernel] = [
    *(lambda width, radius=radius: disc_kernel(radius * width) for radius in (0.05, 0.1)),
    *(lambda width, angle=angle: line_kernel(0.25 * width, angle) for angle in (0, 45, 90, 135)),
]

_KD_TREES = {"algorithm": 1, "trees": 4}


class Sift:
    """SIFT on the whole frame, one FLANN index of the whole gallery, and RANSAC on the likeliest classes.

    A deck repeats its pips and indices, so Lowe's ratio test would throw away nearly every true match. Instead each
    keypoint keeps all neighbors that are about as near as its nearest, and geometry decides.
    """

    NEIGHBORS = 8
    NEARLY_AS_NEAR = 1.5
    SHORTLIST = 8
    INLIER_PIXELS = 4.0

    def __init__(self, gallery: Gallery) -> None:
        self._sift = cv2.SIFT.create()
        self._names = gallery.names
        points, descriptors = zip(*(self._detect(entry.snapshots[0].load()) for entry in gallery.classes), strict=True)
        self._points = np.concatenate(points)
        self._classes = np.repeat(np.arange(len(points)), [len(each) for each in points])
        self._descriptors = np.concatenate(descriptors)
        self._index = cv2.flann.Index(self._descriptors, dict(_KD_TREES))

    def match(self, picture: Picture) -> tuple[Points, Floats, Floats]:
        """Detection and matching alone: the keypoints, and each one's neighbors and their squared distances."""
        points, descriptors = self._detect(picture)
        if not len(points):
            return points, np.empty((0, 1), int), np.empty((0, 1))
        return points, *self._index.knnSearch(descriptors, self.NEIGHBORS, params={"checks": 64})

    def __call__(self, picture: Picture, _: FoundObject | None = None) -> str | None:
        points, neighbors, squares = self.match(picture)
        seen, rank = np.nonzero(squares <= self.NEARLY_AS_NEAR**2 * squares[:, :1])
        known = neighbors[seen, rank]
        classes = self._classes[known]
        votes = np.bincount(np.unique([classes, seen], axis=1)[0], minlength=len(self._names))
        best, most = None, 0
        for index in np.argsort(-votes)[: self.SHORTLIST]:
            ours = classes == index
            if ours.sum() >= 4:
                pairs = self._points[known[ours]], points[seen[ours]]
                fits = cv2.findHomography(*pairs, cv2.USAC_DEFAULT, self.INLIER_PIXELS)[1]
                # Count places, not matches: a collapsed homography maps many keypoints onto one.
                inliers = 0 if fits is None else min(len(np.unique(side[fits.ravel() > 0], axis=0)) for side in pairs)
                if inliers > most:
                    best, most = self._names[index], inliers
        return best

    def _detect(self, picture: Picture) -> tuple[Points, Floats]:
        keypoints, descriptors = self._sift.detectAndCompute(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), None)
        points = np.array([keypoint.pt for keypoint in keypoints], np.float32).reshape(-1, 2)
        return points, descriptors if keypoints else np.empty((0, 128), np.float32)


class NearestView:
    """Flattens the object from cardcam's outline, and takes the most similar snapshot either way up."""

    SIDE = 224  # pixels

    def __init__(self, gallery: Gallery, describe: Callable[[Picture], Floats], blurs: Sequence[Kernel] = ()) -> None:
        """`describe` gives a vector; similarity is the cosine of two. Each of the `blurs` adds a copy of a snapshot."""
        self._describe, self._names, known = describe, [], []
        for entry in gallery.classes:
            for snapshot in entry.snapshots:
                crop, found = snapshot.load(), FoundObject.of(snapshot.outline)
                copies = [crop, *(to_picture(convolve(to_light(crop), blur(found.width))) for blur in blurs)]
                views = [self._flatten(copy, found) for copy in copies]
                known += [describe(np.ascontiguousarray(np.rot90(view, turns))) for view in views for turns in (0, 2)]
                self._names += [entry.name] * 2 * len(views)
        self._known = np.stack(known) / np.linalg.norm(known, axis=1, keepdims=True)

    def __call__(self, picture: Picture, found: FoundObject | None) -> str | None:
        if found is None:
            return None
        return self._names[int(np.argmax(self._known @ self._describe(self._flatten(picture, found))))]

    def _flatten(self, picture: Picture, found: FoundObject) -> Picture:
        corners = upright(box_around(found.outline)) if found.corners is None else found.corners
        square = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32) * self.SIDE - 0.5
        matrix = cv2.getPerspectiveTransform(corners.astype(np.float32), square)
        return cv2.warpPerspective(picture, matrix, (self.SIDE, self.SIDE))


def correlation(view: Picture) -> Floats:
    """Normalized cross-correlation in color, without the rim, where blur mixes in the table."""
    small = cv2.resize(view, (56, 56), interpolation=cv2.INTER_AREA)[2:-2, 2:-2].astype(np.float32)
    return np.asarray((small - small.mean()).ravel())


def perceptual_hash(view: Picture) -> Floats:
    """The 256-bit DCT hash. With bits written as ±1, the cosine ranks as the Hamming distance does."""
    gray = cv2.resize(cv2.cvtColor(view, cv2.COLOR_BGR2GRAY), (64, 64), interpolation=cv2.INTER_AREA)
    low = cv2.dct(gray.astype(np.float32))[:16, :16].ravel()
    return np.where(low > np.median(low), np.float32(1), np.float32(-1))


def dinov2() -> Callable[[Picture], Floats]:
    """The class token of facebook/dinov2-small. Raises ImportError without the `benchmark` extra."""
    import torch
    from transformers import AutoModel

    torch.set_num_threads(1)
    model: Any = AutoModel.from_pretrained("facebook/dinov2-small").eval()
    mean, deviation = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)  # ImageNet's, as trained

    def embed(view: Picture) -> Floats:
        pixels = (cv2.cvtColor(view, cv2.COLOR_BGR2RGB) / np.float32(255) - mean) / deviation
        with torch.inference_mode():
            return np.asarray(model(torch.from_numpy(pixels).permute(2, 0, 1)[None]).pooler_output[0].numpy())

    return embed
