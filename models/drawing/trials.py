"""The drawn benchmark's material: a family is enrolled, whole or in part, and then shown, among strangers."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.random import Generator, default_rng

from cardcam.gallery.model import Gallery, GalleryClass, Snapshot, take_snapshot
from cardcam.imaging.arrays import Picture, Points
from cardcam.imaging.blur import convolve, line_kernel
from cardcam.imaging.found import FoundObject
from cardcam.imaging.light import to_light
from models.drawing import camera, families, layouts, paint, shots, tokens
from models.drawing.families import Family
from models.drawing.rooms import any_room
from models.drawing.scenes import scene_of
from models.drawing.stage import SQUARE, Stage, solid_shape

MEMBERS = 20
GALLERIES = {"whole": MEMBERS, "half": MEMBERS // 2, "three": 3}
"""How many of the members each kind of gallery has."""
PLAYING_CARDS, TOKENS, SHAPES = 0.2, 0.2, 0.05  # shares of the families; the others are cards of any kind
IN_A_STUDIO = 0.3  # share of the families of cards; where little else differs, a slight difference means more
DECKS = (families.PLAYING_CARD, families.DEMO_CARD)
KINDS = {"alone": 0.71, "gray": 0.05, "crowd": 0.14, "pile": 0.04, "foreign": 0.03, "floor": 0.03}
DECK_KINDS, SERIES_KINDS = {"alone": 0.82, "gray": 0.06, "floor": 0.12}, {"alone": 0.3, "fan": 0.7}
"""Shares of the views."""
ENROLLED = 0.35  # share of the objects that are shown because they are enrolled; the others are any member
ENLARGED = 2  # times the size of the finder's scenes
CLIP_FRAMES = 8  # for each card
PLAINLY = 35  # codes by which two members must differ, over a patch as large as an index's pip
LEAST_SHOWN = 3  # pixels from an object's point to whatever covers it

SIZE = (ENLARGED * layouts.SIZE[0], ENLARGED * layouts.SIZE[1])


@dataclass(frozen=True)
class Label:
    name: str
    """Empty for what is no member."""
    point: tuple[float, float]
    visible: float = 1.0


@dataclass(frozen=True)
class View:
    kind: str
    picture: Picture
    labels: list[Label]
    is_complete: bool = True
    """Whether every object in it has a label."""


class Trial:
    """Members of one family, each the twin of an earlier one."""

    def __init__(
        self, rng: Generator, family: Family | None, kinds: Mapping[str, float] = KINDS, studio: float = IN_A_STUDIO
    ) -> None:
        """With no family, they are solid shapes. `kinds` are the shares of its views, and `studio` a chance."""
        self._rng, self.family, self._kinds = rng, family, kinds
        self._in_a_studio = family is not None and family.kind in families.KINDS and rng.random() < studio
        self._length = min(family.length, 4) if family else 1.4
        if family and kinds == DECK_KINDS:
            *faces, self._neighbor = _by_suit(rng, family)
        else:
            *faces, self._neighbor = (
                _twins(rng, family, MEMBERS + 1) if family else [solid_shape(rng) for _ in range(MEMBERS + 1)]
            )
            faces = [faces[place] for place in rng.permutation(MEMBERS)]
        self._faces = {f"{number:02}": face for number, face in enumerate(faces)}

    @classmethod
    def any(cls, rng: Generator) -> "Trial":
        kind = rng.random()
        if kind > 1 - PLAYING_CARDS:
            return cls(rng, Family.of(rng, DECKS[int(rng.random() < 0.25)]))
        return cls(rng, None if kind < SHAPES else Family.any(rng, tokens.KINDS if kind < SHAPES + TOKENS else ()))

    @classmethod
    def of_twins(cls, rng: Generator) -> "Trial":
        """A deck, square or round, or a series, shown in the ways in which its strangers are hardest to refuse."""
        kind = rng.choice(np.array([*DECKS, *DECKS, tokens.ROUND_DECK, families.TRADING_CARD]))
        return cls(rng, Family.of(rng, kind), SERIES_KINDS if kind.is_dense else DECK_KINDS, 0.7)

    def gallery(self, size: int) -> Gallery:
        return Gallery(self._classes[:size])

    def view(self, size: int, kind: str | None = None) -> View:
        """A picture to ask a gallery of this size. Without a `kind`, any."""
        rng = self._rng
        kind = kind or str(rng.choice(list(self._kinds), p=list(self._kinds.values())))
        if kind == "floor" and self.family and self.family.kind in DECKS:
            barest = max(list(self._faces.values())[:size], key=np.mean)
            return View(kind, _floor(rng, barest), [])
        if kind in ("foreign", "floor"):
            return View("foreign", _foreign(rng), [])
        if kind == "gray":
            view = self._alone(size)
            return View(
                kind, cv2.cvtColor(cv2.cvtColor(view.picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR), view.labels
            )
        return self._alone(size) if kind == "alone" or self.family is None else self._crowd(size, kind, self.family)

    def clip(self, size: int) -> Iterator[View]:
        """A card drifts, smeared by its motion, and twice another takes its place."""
        rng, look = self._rng, int(self._rng.integers(families.ENDLESS))
        room, width = any_room(rng, SIZE, held_up=True), rng.uniform(110, 200) * min(1, 1.5 / self._length)
        corners = (SQUARE - 0.5) * (width, width * self._length) @ paint.turn(rng.normal(0, 0.3)) + np.divide(SIZE, 2)
        for name in [self._any_name(size) for _ in range(3)]:
            for _ in range(CLIP_FRAMES):
                corners = corners + (step := rng.normal(0, 0.02 * width, 2))
                stage = Stage(default_rng(look), room)
                stage.lay(self._faces[name], corners, shots.SUBJECT)
                smear = line_kernel(float(np.hypot(*step)), float(np.degrees(np.arctan2(step[1], step[0]))))
                picture = camera.developed(default_rng(look), convolve(to_light(stage.picture), smear), 0.5)
                yield View("clip", picture, _labels(stage.owners, [name], [corners]))

    @cached_property
    def _classes(self) -> tuple[GalleryClass, ...]:
        return tuple(GalleryClass(name, (self._snapshot(face),)) for name, face in self._faces.items())

    def _snapshot(self, face: Picture) -> Snapshot:
        if self._in_a_studio:
            shot = shots.in_a_studio(self._rng, face, self._length, blurred=self._rng.random() < 0.05)
            return take_snapshot(shot.picture, FoundObject.of(shot.corners))
        cornerless = self.family is None or self.family.kind.cornerless
        picture, outline, _ = shots.snapshot(self._rng, self._seen(face), self._length, solid=cornerless, widest=230)
        return take_snapshot(picture, FoundObject.of(outline))

    def _any_name(self, size: int) -> str:
        return list(self._faces)[self._rng.integers(size if self._rng.random() < ENROLLED else len(self._faces))]

    def _seen(self, face: Picture) -> Picture:
        is_token = self.family and self.family.kind in tokens.KINDS
        return shots.as_token(self._rng, face, self.family) if self.family and is_token else face

    def _copy(self, name: str) -> Picture:
        return shots.another_copy(
            self._rng, self._seen(self._faces[name]), bool(self.family and self.family.kind.is_dense)
        )

    def _alone(self, size: int) -> View:
        name, is_shape = self._any_name(size), self.family is None
        if self._in_a_studio:
            shot = shots.in_a_studio(self._rng, self._faces[name], self._length, blurred=self._rng.random() < 0.75)
        else:
            shot = shots.shown(
                self._rng,
                self._copy(name),
                self._length,
                self._neighbor,
                None,
                loose=is_shape,
                solid=is_shape,
                dark_share=0.45,
                widths=(70, 220),
            )
        return View("blurred" if shot.blurred else "alone", shot.picture, _labels(shot.owners, [name], [shot.corners]))

    def _crowd(self, size: int, kind: str, family: Family) -> View:
        rng, is_pile = self._rng, kind == "pile" and family.kind in families.KINDS
        lay = layouts.fan_layout if kind == "fan" else layouts.pile_layout if is_pile else layouts.any_layout
        layout = lay(rng, family).enlarged(ENLARGED)
        names = [self._any_name(size) for _ in layout.quads]
        scene = scene_of(rng, family, layout, list(map(self._copy, names)), SIZE, is_plain=False)
        return View("crowd", scene.picture, _labels(scene.owners, names, layout.quads))


def _twins(rng: Generator, family: Family, count: int) -> list[Picture]:
    """Faces that a person could tell apart, either way up. A family that has too few is joined by another style."""
    members = [family.member(rng)]
    faces = [family.face(members[0])]
    for tries in itertools.count(1):
        if len(faces) == count:
            break
        if tries % (4 * count) == 0:
            family = replace(family, style=family.style + 1)
        face = family.face(twin := family.twin(rng, members[rng.integers(len(members))]))
        if all(_differ(face, each) and _differ(cv2.flip(face, -1), each) for each in faces):
            members.append(twin)
            faces.append(face)
    return faces


def _by_suit(rng: Generator, family: Family) -> list[Picture]:
    """The first half has a black and a red suit, and the second their twins in the other two."""
    ranks, suits = rng.permutation(13)[: MEMBERS // 4].tolist(), (2 * rng.integers(2, size=2) + (0, 1)).tolist()
    members = [(rank, suit ^ other) for other in (0, 2) for suit in suits for rank in ranks]
    return [*map(family.face, members), np.dstack([families.back(rng), family.face(members[0])[..., 3]])]


def _differ(first: Picture, second: Picture) -> bool:
    return bool(
        cv2.resize(cv2.absdiff(first, second), None, fx=1 / 12, fy=1 / 12, interpolation=cv2.INTER_AREA).max() > PLAINLY
    )


def _labels(owners: Picture, names: list[str], quads: list[Points]) -> list[Label]:
    """Each at the point that lies deepest in what shows of it."""
    labels = []
    for owner, (name, corners) in enumerate(zip(names, quads, strict=True), 1):
        shown = np.pad(owners == owner, 1).view(np.uint8)
        _, depth, _, (x, y) = cv2.minMaxLoc(cv2.distanceTransform(shown, cv2.DIST_L2, 3))
        if depth > LEAST_SHOWN:
            visible = cv2.countNonZero(shown) / cv2.contourArea(corners.astype(np.float32))
            labels.append(Label(name, (x - 1, y - 1), visible))
    return labels


def _foreign(rng: Generator) -> Picture:
    """Things that are no playing cards, or an empty room."""
    family = Family.any(rng, tokens.KINDS) if rng.random() < 0.5 else Family.of(rng, families.TRADING_CARD)
    layout = layouts.any_layout(rng, family).enlarged(ENLARGED)
    faces = [family.face(family.member(rng)) for _ in layout.quads[:3]]
    if faces and rng.random() < 0.3 and not family.kind.cornerless:
        faces[0][..., :3] = families.back(rng)
    return scene_of(rng, family, layout, faces, SIZE, is_plain=False).picture


def _floor(rng: Generator, face: Picture) -> Picture:
    """Tiles that have a card's pips."""
    pitch = int(rng.uniform(70, 130))
    size = (pitch, int(pitch * rng.choice([1, 1.4])))
    tile = cv2.resize(families.as_tile(rng, face)[..., :3], size, interpolation=cv2.INTER_AREA)
    cv2.rectangle(tile, (0, 0), size, paint.color(rng, 20, 150, 0.1), int(rng.integers(3, 10)))
    matrix = np.c_[paint.turn(rng.uniform(0, 7)) * [[1], [rng.uniform(0.7, 1)]], (0, 0)]
    floor = cv2.warpAffine(tile, matrix, layouts.SIZE, borderMode=cv2.BORDER_WRAP)
    return camera.developed(rng, camera.lit(rng, to_light(floor), 0.5), 0.5)
