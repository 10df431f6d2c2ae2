"""What is kept of a thing's look: the backbone's features of its own patches, and its pixels."""

import io
import math
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from functools import cached_property

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Mask, Picture
from cardcam.things.backbone import backbone, grid_of, resized, unit
from cardcam.things.colors import colors_of, hues_of, is_almost_gray
from cardcam.things.prints import Print

SIZE = 200  # pixels; a thing is scaled to the area of a square of this side
PATCHES, LARGEST_GRID = 150, 500  # on the thing; and in the box around it, which a thin one hardly fills
MARGIN = 0.06  # of its size
TOUCHED, COVERED = 0.03, 0.4  # shares of a patch: one that is shown to the backbone, and one that is compared
TURNS = tuple(range(0, 360, 45))  # degrees; the backbone's features change as a thing turns

_CODES = 127
_TURN_PAIRS = ((0, 1), (2, 4), (5, 6), (7, 0))


@dataclass(frozen=True, eq=False)
class Aspect:
    """A thing at one turn. The backbone saw nothing of its surroundings."""

    summary: Floats
    """The class token and the mean patch, joined and of unit length."""
    codes: Integers
    """Each patch's feature, in 8 bits."""
    colors: Floats

    @classmethod
    def of(cls, picture: Picture, mask: Mask, degrees: float) -> "Aspect":
        picture, cover = _boxed(picture, mask, degrees)
        grid = grid_of(picture, min(PATCHES / cover.mean(), LARGEST_GRID))
        shares = cv2.resize(cover, grid[::-1], interpolation=cv2.INTER_AREA)
        shown, own = shares > TOUCHED * shares.max(), shares > COVERED * shares.max()
        patches = backbone().patches(picture, shown)
        features = patches.features[own[shown]]
        pixels = cv2.resize(picture * cv2.merge([cover] * 3), grid[::-1], interpolation=cv2.INTER_AREA)[own]
        return cls(
            unit(np.r_[patches.token, unit(features.mean(axis=0))]),
            np.rint(features * _CODES / np.abs(features).max(axis=1, keepdims=True)).astype(np.int8),
            colors_of(pixels / shares[own][:, None]),
        )

    @property
    def features(self) -> Floats:
        return np.asarray(self.codes * self._scales[:, None])

    def likenesses_to(self, features: Floats) -> Floats:
        """A row for each of these features, and a column for each patch."""
        return np.asarray(features @ self.codes.astype(np.float32).T * self._scales)

    @cached_property
    def _scales(self) -> Floats:
        return np.asarray(1 / np.linalg.norm(self.codes.astype(np.float32), axis=1))


@dataclass(frozen=True, eq=False)
class Appearance:
    """One side of a thing."""

    picture: Picture
    mask: Mask
    size: float
    """In pixels of the picture that it came from."""
    aspects: tuple[Aspect, ...]

    @classmethod
    def of(cls, crop: Picture, mask: Mask, turns: Sequence[float] = (0,)) -> "Appearance":
        """The mask covers the crop, at any size."""
        size = math.sqrt(np.count_nonzero(mask) / mask.size * crop[..., 0].size)
        crop, mask = _trimmed(crop, mask)
        width, height = (max(round(side * SIZE / size), 1) for side in crop.shape[1::-1])
        cover = cv2.resize((mask > 0).astype(np.float32), (width, height))
        picture, cover = _boxed(resized(crop, (width, height)), cover > 0.5, 0)
        return cls(picture, cover > 0.5, size, tuple(Aspect.of(picture, cover > 0.5, each) for each in turns))

    @cached_property
    def summaries(self) -> Floats:
        return np.array([each.summary for each in self.aspects])

    @cached_property
    def steadiness(self) -> float:
        """How like itself it stays as it turns. A ball does, and so does any other ball."""
        features = [each.features for each in self.aspects]
        return float(np.mean([likeness_in(features[first] @ features[second].T) for first, second in _TURN_PAIRS]))

    @cached_property
    def hues(self) -> Floats:
        return hues_of(self.picture, self.mask)

    @cached_property
    def almost_gray(self) -> bool:
        return is_almost_gray(self.picture)

    @cached_property
    def print(self) -> Print:
        return Print(self.picture, self.mask)

    def packed(self) -> Integers:
        """As one array of bytes, for the feature cache."""
        parts = [part for each in self.aspects for part in astuple(each)]
        np.savez(file := io.BytesIO(), self.picture, self.mask, self.size, *parts)
        return np.frombuffer(file.getvalue(), np.uint8)

    @classmethod
    def unpacked(cls, packed: Integers) -> "Appearance":
        with np.load(io.BytesIO(packed.tobytes())) as file:
            picture, mask, size, *parts = file.values()
        return cls(picture, mask, float(size), tuple(Aspect(*parts[at : at + 3]) for at in range(0, len(parts), 3)))


def likeness_in(table: Floats) -> float:
    """From the likeness of each patch of one thing to each of another: the mean of the best matches, both ways."""
    return float(table.max(axis=0).mean() + table.max(axis=1).mean()) / 2


def _trimmed(crop: Picture, mask: Mask) -> tuple[Picture, Mask]:
    """Cut off what is far from a small thing, which would be enlarged with it."""
    left, top, across, down = cv2.boundingRect(mask.astype(np.uint8))
    reach = max(across, down) // 2 + 1
    box = np.clip([[top - reach, left - reach], [top + down + reach, left + across + reach]], 0, mask.shape)
    scaled = box * crop.shape[:2] / mask.shape
    (y0, x0), (y1, x1) = np.floor(scaled[0]).astype(int), np.ceil(scaled[1]).astype(int)
    return crop[y0:y1, x0:x1], mask[box[0, 0] : box[1, 0], box[0, 1] : box[1, 1]]


def _boxed(picture: Picture, mask: Mask, degrees: float) -> tuple[Picture, Floats]:
    """Turn a picture and its mask, and crop both to the mask and a margin."""
    matrix = cv2.getRotationMatrix2D((0, 0), degrees, 1)
    contours = cv2.findContours(mask.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    points = np.concatenate(contours).reshape(-1, 2) @ matrix[:, :2].T
    low, extent = points.min(axis=0), np.ptp(points, axis=0) + 1
    margin = math.ceil(MARGIN * math.sqrt(extent.prod()))
    matrix[:, 2] = margin - low
    size = (extent + 2 * margin).astype(int).tolist()
    turned = cv2.warpAffine(picture, matrix, size, borderMode=cv2.BORDER_REPLICATE)
    return turned, cv2.warpAffine(mask.astype(np.float32), matrix, size)
