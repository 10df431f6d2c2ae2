"""A thing, and a stranger that could pass for it, as users bring them."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Picture
from models.drawing import families, paint, shots, tokens
from models.drawing.families import Family, Traits
from models.drawing.stage import solid_shape


@dataclass(frozen=True)
class Pair:
    family: Family | None
    """None for solid shapes."""
    faces: tuple[Picture, Picture]
    dark_share: float = 0.3
    """Of its views, those on a dark table, where blur is heaviest."""

    @classmethod
    def of(cls, family: Family, first: Traits, second: Traits, dark_share: float = 0.3) -> "Pair":
        return cls(family, (family.face(first), family.face(second)), dark_share)

    @property
    def is_card(self) -> bool:
        return self.family is not None and self.family.kind in families.KINDS

    @property
    def is_cornerless(self) -> bool:
        return self.family is None or self.family.kind.cornerless

    @property
    def is_dense(self) -> bool:
        return self.family is not None and self.family.kind.is_dense

    @property
    def length(self) -> float:
        return min(self.family.length, 4) if self.family else 1.4

    def seen(self, rng: Generator, face: Picture) -> Picture:
        return shots.as_token(rng, face, self.family) if self.family and not self.is_card else face


def any_pair(rng: Generator) -> Pair:
    return list(SHARES)[rng.choice(len(SHARES), p=list(SHARES.values()))](rng)


def _deck(rng: Generator) -> Family:
    return Family.of(rng, families.DEMO_CARD if rng.random() < 0.1 else families.PLAYING_CARD)


def _other_suit(rng: Generator) -> Pair:
    """A club and a spade, or a heart and a diamond. Courts may share their whole figure."""
    rank, suit = int(rng.integers(10, 13) if rng.random() < 0.3 else rng.integers(13)), int(rng.integers(4))
    return Pair.of(_deck(rng), (rank, suit), (rank, suit ^ 2), dark_share=0.8)


def _neighbor_in_rank(rng: Generator) -> Pair:
    rank, suit = int(rng.integers(13)), int(rng.integers(4))
    return Pair.of(_deck(rng), (rank, suit), ((rank + int(rng.choice([-1, 1, 1, 2]))) % 13, suit), dark_share=0.45)


def _other_digit(rng: Generator) -> Pair:
    family = Family.of(rng, families.NUMBER_CARD)
    digit, color = family.member(rng)
    return Pair.of(family, (digit, color), ((digit + int(rng.integers(1, 4))) % 13, color))


def _other_color(rng: Generator) -> Pair:
    """Thin ink shows little of its hue, and a lamp makes red much like orange, or green like blue."""
    if rng.random() < 0.45:
        family, shared = Family.of(rng, families.SHAPE_CARD), (*rng.integers(3, size=2).tolist(), int(rng.integers(2)))
        first, second = rng.permutation(3)[:2].tolist()
    else:
        family, shared = Family.of(rng, families.NUMBER_CARD), (int(rng.integers(13)),)
        first, second = [(0, 1), (2, 3), rng.permutation(4)[:2].tolist()][rng.integers(3)]
    return Pair.of(family, (*shared, first), (*shared, second))


def _same_series(rng: Generator) -> Pair:
    family = Family.of(rng, families.TRADING_CARD)
    return Pair.of(family, family.member(rng), family.member(rng), dark_share=0.2)


def _any_twin(rng: Generator) -> Pair:
    family = Family.any(rng, tokens.KINDS if rng.random() < 0.4 else families.KINDS)
    return Pair.of(family, traits := family.member(rng), family.twin(rng, traits))


def _one_mark(rng: Generator) -> Pair:
    """The other has one small mark more, or a blank corner."""
    family = Family.of(rng, families.NUMBER_CARD) if rng.random() < 0.4 else _deck(rng)
    face = family.face(family.member(rng))
    colors = face[..., :3].copy()
    if rng.random() < 0.3:
        corner = colors[8 : int(0.3 * families.HEIGHT), 8 : int(0.24 * families.WIDTH)]
        corner[:] = np.median(corner, axis=(0, 1))
    else:
        mark, size = paint.lettering(str(rng.choice(list("●■★▲+2A"))), paint.FONTS[1]), rng.uniform(11, 26)
        at = rng.uniform(0.15, 0.85, 2) * families.SIZE
        fill = paint.color(rng, *((0, 70) if colors[int(at[1]), int(at[0])].mean() > 128 else (190, 255)))
        paint.stamp(colors, mark, tuple(at), (size, size), fill)
    return Pair(family, (face, np.dstack([colors, face[..., 3]])))


def _ornament(rng: Generator) -> Pair:
    face = _deck(rng).face((int(rng.integers(3 if rng.random() < 0.7 else 10)), int(rng.integers(4))))
    return Pair(_deck(rng), (face, families.as_tile(rng, face)), dark_share=0.15)


def _unrelated(rng: Generator) -> Pair:
    """In a small gallery the nearest class is no twin, and a fitted blur can make it much like plain clutter."""
    family, other, kind = Family.any(rng), Family.any(rng), rng.random()
    face, stranger = family.face(family.member(rng)), other.face(other.member(rng))
    if kind < 0.25:
        stranger[..., :3] = paint.surface(rng, families.SIZE, tuple(np.median(face[..., :3], axis=(0, 1)).tolist()))
    elif kind < 0.55:
        stranger[..., :3] = paint.backdrop(rng, families.SIZE) if rng.random() < 0.6 else families.back(rng)
    return Pair(family, (face, stranger))


def _solid_shapes(rng: Generator) -> Pair:
    first, second = solid_shape(rng), solid_shape(rng)
    if rng.random() < 0.4:
        second = cv2.addWeighted(first, 0.45, second, 0.55, 0)
        second[..., 3] = cv2.compare(second[..., 3], 128, cv2.CMP_GT)
    return Pair(None, (first, second))


SHARES: dict[Callable[[Generator], Pair], float] = {
    _other_suit: 0.23,
    _neighbor_in_rank: 0.15,
    _other_digit: 0.04,
    _other_color: 0.12,
    _same_series: 0.13,
    _any_twin: 0.17,
    _ornament: 0.02,
    _one_mark: 0.04,
    _unrelated: 0.06,
    _solid_shapes: 0.04,
}
