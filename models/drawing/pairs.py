"""Examples for the judge: drawn things and strangers to them, enrolled, shown, and put through the real fitter."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from cardcam.imaging.arrays import Floats, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, area, from_unit_square, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.closeup import Original, closer_fit, part_around
from cardcam.matching.fit import TRUSTED, Fit, fine_fit, finished, rival_fit, rough_fit, sharp_fit
from cardcam.matching.judge import CELL, RIM, SHOWN, circumstances, exhibit
from cardcam.matching.kernel import BLURRED
from cardcam.matching.pose import ROUGH, SIDE, grid, to_pixels
from cardcam.matching.template import Form, Template, face_corners, form_of, is_colorless, pixels_of
from cardcam.matching.window import Sight
from models.drawing import families, shots
from models.drawing.shots import SUBJECT, Shot
from models.drawing.strangers import Pair, any_pair

PIECES, CLOSE_UPS = 0.2, 0.25  # shares of the pairs of cards
MISPLACED = 0.07  # share of the views in which a fit starts from a panel, or from a card and its neighbor
LOST, FAR_OFF = 0.07, 0.2  # widths; a true template that ends up between these teaches nothing
UNMARKED = 0.1  # a close-up in which twins differ less teaches nothing


@dataclass(frozen=True)
class Example:
    exhibit: Picture
    circumstances: Floats
    same: bool
    maps: Picture
    """Per cell: how much the print differs, and how much of it is hidden."""


@dataclass(frozen=True)
class Enrolled:
    face: Picture
    original: Original
    template: Template
    placing: Points
    """Its template's corners, in the face's own coordinates."""


def draw_examples(rng: Generator) -> Iterator[Example]:
    """Two things, each compared with its own template and with the other's."""
    pair = any_pair(rng)
    # Of a covered card, a corner alone is compared.
    is_piece = pair.is_card and rng.random() < PIECES / (1 + 2 * pair.is_dense)
    part = UNIT_SQUARE * rng.uniform((0.17, 0.26), (0.26, 0.34)) if is_piece else None
    is_close = pair.is_card and not is_piece and rng.random() < CLOSE_UPS
    enrolled = [_enrolled(rng, pair, face, part, 220 if is_piece or is_close else 150) for face in pair.faces]
    for own, face in enumerate(pair.faces):
        shot = shots.shown(
            rng,
            shots.another_copy(rng, pair.seen(rng, face), pair.is_dense),
            pair.length,
            pair.faces[1 - own],
            part,
            loose=pair.family is None,
            solid=pair.family is None,
            dark_share=0.15 if is_piece or is_close else pair.dark_share,
            widths=(95, 230) if is_close else (52, 145),
        )
        colorless = is_colorless(shot.picture)
        for index, fit in _fits(rng, shot, enrolled, is_piece):
            known, same = enrolled[index], bool(index == own)
            truth = mapped(known.placing, from_unit_square(shot.corners))
            off = np.abs(fit.pose.corners - truth).mean() / (np.sqrt(area(truth)) * (1 + known.template.solid))
            if same and off > LOST and (off < FAR_OFF or not pair.is_card):
                continue
            maps = _maps(fit, shot, face, known.face, known.placing, colorless, truth if off > FAR_OFF else None)
            yield Example(exhibit(fit), circumstances(fit), same and off <= LOST, maps)
            if is_close and off < LOST and fit.kernel.spread < BLURRED and known.template.form == Form.CARD:
                close_up = part_around(_telling_place(rng, pair.faces))
                closer = closer_fit(fit, known.original, close_up, colorless=colorless)
                placing = mapped(close_up, from_unit_square(known.placing))
                maps = _maps(closer, shot, face, known.face, placing, colorless, None)
                if same or maps[0].max() > 255 * UNMARKED:
                    yield Example(exhibit(closer), circumstances(closer), same, maps)


def _fits(rng: Generator, shot: Shot, enrolled: list[Enrolled], is_piece: bool) -> Iterator[tuple[int, Fit]]:
    """Fit both templates as a contest would: one from a rough outline, and the other from that one's pose."""
    error = rng.normal(0, (0.015 if is_piece else 0.028) * rng.random(), (4, 2))
    if rng.random() < MISPLACED and not is_piece:
        error += (UNIT_SQUARE - rng.uniform(0, 1, 2)) * rng.uniform(-0.7, 0.5, 2)
    sight, lead = Sight(Pyramid(shot.picture), shot.covers), None
    for index in rng.permutation(2).tolist():
        template = enrolled[index].template
        template = template.in_gray() if is_colorless(shot.picture) else template
        if lead and lead.agreement > TRUSTED and template.form == Form.CARD:
            rough = rival_fit(lead, template, UNIT_SQUARE)
        else:
            by_marks = not (template.solid or shot.blurred) and rng.random() < 0.15
            start = mapped(enrolled[index].placing + error, from_unit_square(shot.corners))
            lead = rough = (sharp_fit if by_marks else rough_fit)(sight, template, start)
        yield index, fine_fit(finished(rough))


def _telling_place(rng: Generator, faces: tuple[Picture, Picture]) -> Points:
    """A place on the face where the two differ, more likely the more they do."""
    change = cv2.resize(cv2.absdiff(*faces)[..., :3].max(axis=2), (20, 20), interpolation=cv2.INTER_AREA) ** 2.0 + 1e-6
    return (np.array(divmod(rng.choice(change.size, p=change.ravel() / change.sum()), 20))[::-1] + rng.random(2)) / 20


def _enrolled(rng: Generator, pair: Pair, face: Picture, part: Points | None, widest: float) -> Enrolled:
    picture, outline, corners = shots.snapshot(
        rng, pair.seen(rng, face), pair.length, solid=pair.is_cornerless, widest=widest
    )
    if part is None:
        template = Template.of(pixels_of(picture, outline), outline, form_of(Pyramid(picture), outline))
    else:
        outline = mapped(part, from_unit_square(outline))
        small = cv2.resize(pixels_of(picture, outline)[..., :3], (ROUGH, ROUGH))
        template = Template.of_part(small, UNIT_SQUARE, pair.length)
    placing = mapped(face_corners(outline), np.linalg.inv(from_unit_square(corners)))
    return Enrolled(face, Original.of(picture, outline), template, placing)


def _maps(
    fit: Fit, shot: Shot, face: Picture, enrolled: Picture, placing: Points, colorless: bool, lost_from: Points | None
) -> Picture:
    """A fit that is `lost_from` its true corners is compared with what really lies under it."""
    in_frame = mapped(grid(SIDE), fit.pose.window)
    hidden = cv2.remap(np.float32(shot.owners > SUBJECT), in_frame, None, cv2.INTER_LINEAR)
    fitted = mapped(fit.pose.sources(SIDE), from_unit_square(placing) @ np.linalg.inv(to_pixels(SIDE)))
    under = fitted if lost_from is None else mapped(in_frame, np.linalg.inv(from_unit_square(shot.corners)))
    first, second = (
        cv2.remap(each, (places * families.SIZE - 0.5).astype(np.float32), None, cv2.INTER_LINEAR) / np.float32(255)
        for each, places in ((face, under), (enrolled, fitted))
    )
    change = (first * first[..., 3:] - second * second[..., 3:]).transpose(2, 0, 1)
    change = fit.kernel.applied(change)
    change = np.abs(change[:3].mean(axis=0)) if colorless else np.abs(change).max(axis=0)
    cells = (SIDE - 2 * RIM) // CELL
    differs = (change * (1 - hidden))[SHOWN].reshape(cells, CELL, cells, CELL).max(axis=(1, 3))
    covered = cv2.resize(hidden[SHOWN], (cells, cells), interpolation=cv2.INTER_AREA)
    return np.asarray(255 * np.clip([8 * differs - 0.2, covered], 0, 1), np.uint8)
