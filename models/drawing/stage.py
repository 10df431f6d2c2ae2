"""A scene under construction: cards, solid things and hands, laid one over another."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Floats, Picture, Points
from models.drawing import paint
from models.drawing.families import SIZE
from models.drawing.paint import clouds, pixel, thrice, turn

TABLE, HAND, THING = 0, 254, 255  # in `Stage.owners`; cards count up from 1
SQUARE = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], np.float32)


@dataclass(frozen=True)
class Grip:
    """Where and how a hand holds something."""

    point: Points
    outward: Points
    width: float
    skin: Floats

    @classmethod
    def of(cls, rng: Generator, corners: Points) -> "Grip":
        side = rng.integers(4)
        point = corners[side] + (corners[side - 1] - corners[side]) * rng.random()
        outward = (point - corners.mean(axis=0)) @ turn(rng.uniform(-0.7, 0.7))
        red = rng.uniform(70, 250)
        green = red * rng.uniform(0.62, 0.86)
        width = np.sqrt(abs(cv2.contourArea(corners.astype(np.float32)))) * rng.uniform(0.55, 1)
        return cls(point, outward / np.hypot(*outward), width, np.array([green * rng.uniform(0.7, 1), green, red]))


class Stage:
    def __init__(self, rng: Generator, backdrop: Picture) -> None:
        self.rng = rng
        self.size = (backdrop.shape[1], backdrop.shape[0])
        self.picture: Picture = backdrop.copy()
        self.owners = np.zeros(backdrop.shape[:2], np.uint8)
        self._shadow = (
            rng.uniform(0, 0.55),
            rng.uniform(-0.03, 0.03, 2),
            rng.uniform(0.005, 0.04),
            rng.uniform(0.03, 0.35),
        )
        self._darkest = 0.9

    def lay(self, face: Picture, corners: Points, owner: int, bending: float = 0.0) -> None:
        """`face` has alpha. `bending` is how far it strays from a plane, in its own widths."""
        width = float(np.sqrt(abs(cv2.contourArea(corners.astype(np.float32)))))
        if bending:
            face, corners = self._bent(face, corners, bending)
        if width < 0.6 * np.sqrt(face[..., 0].size):
            shrink = 1.3 * width / np.sqrt(face[..., 0].size)
            face = cv2.resize(face, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
        page = (SQUARE * face.shape[1::-1] - 0.5).astype(np.float32)
        matrix = cv2.getPerspectiveTransform(page, corners.astype(np.float32))
        colors = cv2.warpPerspective(face, matrix, self.size, borderMode=cv2.BORDER_REPLICATE)
        alpha = cv2.warpPerspective(face[..., 3], matrix, self.size) * np.float32(1 / 255)
        colors = cv2.convertScaleAbs(cv2.cvtColor(colors, cv2.COLOR_BGRA2BGR), alpha=self.rng.uniform(self._darkest, 1))
        self._cover(colors, alpha, owner, width)

    def light_flatly(self) -> None:
        """From now on, one white card shows next to no edge on another."""
        depth, offset, softness, seam = self._shadow
        faintness = 0.3 * self.rng.random() ** 2
        self._shadow, self._darkest = (faintness * depth, offset, softness, faintness * seam), 1 - 0.1 * faintness

    def extrude(self, face: Picture, corners: Points, depth: Points, side: paint.Color) -> None:
        """Draw the sides of a thick piece, which reach `depth` pixels away from its face."""
        page = (SQUARE * face.shape[1::-1] - 0.5).astype(np.float32)
        rim = cv2.convexHull(4 * cv2.findNonZero(face[::4, ::4, 3])).astype(np.float32)
        top = cv2.perspectiveTransform(rim.reshape(1, -1, 2), cv2.getPerspectiveTransform(page, np.float32(corners)))[0]
        body = cv2.convexHull(np.vstack([top, top + depth]).astype(np.int32))
        alpha = cv2.fillConvexPoly(np.zeros(self.size[::-1], np.uint8), body, (255,), cv2.LINE_AA) / np.float32(255)
        self._cover(paint.plain(self.size, side), alpha, TABLE, float(np.ptp(top, axis=0).min()))

    def palm(self, grip: Grip) -> None:
        """The part of a hand that lies behind what it holds."""
        rng, width = self.rng, grip.width
        wrist = grip.point + grip.outward * width * 0.45
        for angle in np.linspace(-0.6, 0.6, 4) + rng.uniform(-0.8, 0.8):
            self._limb(grip, wrist, wrist - grip.outward @ turn(angle) * width * rng.uniform(0.8, 1.7), 0.25)
        self._limb(grip, wrist, wrist + grip.outward * max(self.size), rng.uniform(0.7, 1.2))

    def thumb(self, grip: Grip, deepest: float = 0.55) -> None:
        """The part that lies in front: a thumb, and at times the fingertips."""
        rng, width = self.rng, grip.width
        tip = grip.point - grip.outward * width * rng.uniform(0, deepest)
        self._limb(grip, tip, grip.point + grip.outward * width * 0.7, rng.uniform(0.18, 0.34))
        for step in range(1, 1 + int(rng.integers(4)) * (rng.random() < 0.25)):
            beside = grip.point + grip.outward @ turn(np.pi / 2) * width * 0.26 * step
            self._limb(grip, beside - grip.outward * width * rng.uniform(0, 0.2), beside + grip.outward * width, 0.24)

    def _limb(self, grip: Grip, start: Points, end: Points, thickness: float) -> None:
        mask = np.zeros(self.size[::-1], np.uint8)
        cv2.line(mask, pixel(start), pixel(end), (255,), max(int(thickness * grip.width), 1), cv2.LINE_AA)
        alpha = mask * np.float32(1 / 255)
        roundness = 0.9 * ((grip.skin[2] * 7) % 1)  # the same for a whole hand
        reach = int(thickness * grip.width * 0.6) | 1
        shade = (
            1
            - roundness
            + roundness * cv2.blur(alpha, (reach, reach))
            + clouds(self.rng, self.size, 14) * 0.06 * roundness
        )
        self._cover(cv2.convertScaleAbs(cv2.transform(shade, grip.skin[:, None])), alpha, HAND, grip.width)

    def _cover(self, colors: Picture, alpha: Floats, owner: int, width: float) -> None:
        depth, offset, softness, seam = self._shadow
        cast = cv2.warpAffine(alpha, np.c_[np.eye(2), offset * width], self.size)
        reach = int(3 * softness * width) | 1
        shade = 1 - depth * cv2.blur(cast, (reach, reach)) - seam * cv2.blur(alpha, (3, 3))
        under = cv2.multiply(self.picture, thrice(shade), dtype=cv2.CV_8U)
        self.picture = cv2.blendLinear(colors, under, alpha, 1 - alpha)
        self.owners[alpha > 0.5] = owner

    def _bent(self, face: Picture, corners: Points, bending: float) -> tuple[Picture, Points]:
        """The corners stay where they are, on a sheet with room for the sides to bulge."""
        height, width = face.shape[:2]
        room = 0.08
        size = (round(width * (1 + 2 * room)), round(height * (1 + 2 * room)))
        y, x = np.indices(size[::-1], np.float32)
        u, v = (x + 0.5) / size[0] * (1 + 2 * room) - room, (y + 0.5) / size[1] * (1 + 2 * room) - room
        free = np.clip(4 * u * (1 - u), 0, 1) + np.clip(4 * v * (1 - v), 0, 1)
        bumps = int(self.rng.integers(2, 5))
        du, dv = (clouds(self.rng, size, bumps) * free * np.float32(bending / 2) for _ in range(2))
        x, y = (u + du) * width - 0.5, (v + dv) * height - 0.5
        bent = cv2.remap(face, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        bent[..., 3] = cv2.remap(face[..., 3], x, y, cv2.INTER_LINEAR)
        return bent, grown(corners, room)


def grown(corners: Points, margin: float | Floats) -> Points:
    """A quadrilateral with a margin, in shares of its sides."""
    matrix = cv2.getPerspectiveTransform(SQUARE, corners.astype(np.float32))
    return np.asarray(
        cv2.perspectiveTransform((SQUARE + (2 * SQUARE - 1) * margin)[None].astype(np.float32), matrix)[0]
    )


def solid_shape(rng: Generator) -> Picture:
    """A household thing: a few rounded lumps, shaded, with some detail. It has alpha."""
    alpha = np.zeros(SIZE[::-1], np.uint8)
    for lump in range(rng.integers(1, 6)):
        center = rng.uniform(0.32, 0.68, 2) * SIZE if lump else np.array(SIZE) / 2
        axes = rng.uniform((10, 25), (48, 58)) * (1 if lump else 1.5)
        ring = int(rng.integers(6, 18)) if rng.random() < 0.2 else -1
        cv2.ellipse(alpha, pixel(center), pixel(axes), rng.uniform(0, 180), 0, 360, (255,), ring, cv2.LINE_AA)
    body = paint.surface(rng, SIZE, paint.color(rng, 10, 70, 0.2) if rng.random() < 0.35 else paint.color(rng))
    paint.litter(rng, body, int(rng.integers(9)), 40)
    shade = 0.35 + 0.65 * cv2.blur(alpha, (31, 31)) / np.float32(255) + 0.15 * clouds(rng, SIZE, 5)
    return np.dstack([cv2.multiply(body, thrice(shade), dtype=cv2.CV_8U), alpha])
