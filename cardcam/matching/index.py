"""Rank every template against a view, in every orientation, with one matrix product."""

from dataclasses import dataclass

import cv2
import numpy as np

from cardcam.gallery.row_file import RowFile
from cardcam.imaging.arrays import Floats, Integers, Mask, Picture, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_pixels, from_unit_square, length_of, mapped
from cardcam.imaging.pyramid import Pyramid
from cardcam.matching.byte_vectors import ByteVectors
from cardcam.matching.kernel import Kernel
from cardcam.matching.pose import ROUGH
from cardcam.matching.projection import DIMENSIONS, PBTI_DIMENSIONS, PBTIS, WHOLE, projection
from cardcam.matching.signature import COLOR, PRINT, SIZE, TILES, VIEW, in_each_orientation, signature_of, transfers
from cardcam.matching.template import Form, face_corners, form_of, thumbs_on
from cardcam.matching.views import ON_THE_DISC, card_view, round_view, shape_view

RERANKED = 300  # the nearest templates, whose prints are compared too under blur or without color
PRINT_SHARE = 0.7  # of the distance then
ALIKE_IN_GRAY, AS_NEAR, OTHER_COLOR = 0.04, 0.14, 0.05  # distances
BARE, STEP = 0.88, 12  # of the paper's code, and the codes from one pixel to the next where print begins
SIGNS = 0.4  # share of a face that is bare, from which it holds signs and no picture
SPACING_PROBES = 15
TELLING = 9  # other classes; fewer cannot show that a print has no twins
BUSY, BARE_FAMILY = 0.25, 0.65  # shares of a face that are bare: of a print that is busy in any gallery, and of a deck

ENTRY = np.dtype(
    [
        ("form", np.float16),
        ("length", np.float16),
        ("blank", np.float16),  # the share of its face that is bare ground
        ("smooth", np.float16),  # and the share that is of one color, whichever
        ("face", np.float16, (4, 2)),  # its corners, in its view
        ("projected", np.float16, DIMENSIONS + PBTI_DIMENSIONS),
        ("print", np.float16, PRINT.stop - PRINT.start),
        ("color", np.float16, COLOR.stop - COLOR.start),
    ]
)
ENTRY_SIZE = ENTRY.itemsize // 2

_VIEW_GRID = mapped(np.dstack(np.meshgrid(*2 * [np.arange(VIEW)])), from_pixels(VIEW))


def entry_of(crop: Picture, outline: Points, alpha: Mask | None = None) -> Floats:
    """A snapshot's row of the index."""
    pyramid, face = Pyramid(crop), face_corners(outline)
    match form := form_of(pyramid, outline, alpha):
        case Form.CARD:
            view, corners, visible = card_view(pyramid, face), face, 1 - thumbs_on(pyramid, face, _VIEW_GRID)
        case Form.ROUND:
            (view, corners), visible = round_view(pyramid, outline, 0), ON_THE_DISC
        case Form.SOLID:
            (view, corners), visible = shape_view(pyramid, outline, 0), np.ones((VIEW, VIEW), np.float32)
    in_view = mapped(face, np.linalg.inv(from_unit_square(corners)))
    return _entry(signature_of(view, visible), view, form, length_of(face), in_view)


def entry_of_view(view: Picture) -> Floats:
    return _entry(signature_of(view), view, Form.CARD, 1, UNIT_SQUARE)


def _entry(signature: Floats, view: Picture, form: Form, length: float, face: Points) -> Floats:
    shares, projected = (_blank_share(view), _smooth_share(view)), projection()(signature[None])[0, 0]
    row = (form, length, *shares, face, projected, signature[PRINT], signature[COLOR])
    return np.array([row], ENTRY).view(np.float16)


def _blank_share(view: Picture) -> float:
    """How much of a view is as pale as the palest part near it, and smooth."""
    darkest = view.min(axis=2)
    paper = cv2.dilate(darkest, np.ones((VIEW // 2, VIEW // 2), np.uint8))
    return float(np.mean(darkest > BARE * paper))


def _smooth_share(view: Picture) -> float:
    return float(np.mean(cv2.morphologyEx(view, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)).max(axis=2) < STEP))


@dataclass(frozen=True, eq=False)
class Ranking:
    """A distance is one less a correlation: 0 for the same, about 1 for the unrelated."""

    distances: Floats
    """Views × orientations × templates."""
    pbtis: Floats
    """The projected PBTIs, a row for each view in each orientation."""


@dataclass(frozen=True)
class Kinship:
    """Signs that a template belongs to a family such as a deck, in which a stranger may be its twin."""

    spacing: float
    """How far the nearest other class is."""
    typical_spacing: float
    """The same for a typical template of the gallery."""
    blank: float
    """How much of its face, or of a typical one, is bare. Such a print is a few signs, which others share."""
    classes: int
    """How many the gallery has. A small one says little about twins."""


class Index:
    def __init__(self, entries: Floats | RowFile) -> None:
        self._entries = entries if isinstance(entries, RowFile) else np.ascontiguousarray(entries).view(ENTRY)[:, 0]
        projected = self._entries["projected"]
        self._whole, self._pbtis = ByteVectors(projected[:, WHOLE]), ByteVectors(projected[:, PBTIS])
        self.forms, self.lengths = self._entries["form"].astype(np.uint8), self._entries["length"].astype(np.float32)
        self.has_solids, self.has_rounds = Form.SOLID in self.forms, Form.ROUND in self.forms
        self.unlike = {form: np.flatnonzero(self.forms != form) for form in Form}
        """The templates that have any other form."""
        self.usual_length = float(np.median(self.lengths[self.forms == self.forms.min()]))  # of its cards, if any
        self._blank = self._entries["blank"].astype(np.float32)
        self._typical_blank = float(self._blank.mean())
        self._spacings: dict[tuple[int, tuple[int, ...]], float] = {}
        self._typical_spacing: float | None = None
        self._uses_pbtis = True

    @property
    def busy(self) -> Mask:
        """Per template, whether it has print all over. A deck's cards share their few signs, and so do not count."""
        is_bare = (self._blank > BUSY) & (np.maximum(self._blank, self._typical_blank) > BARE_FAMILY)
        return np.asarray((self.forms == Form.ROUND) | ((self.forms == Form.CARD) & ~is_bare))

    @property
    def has_telling_corners(self) -> Mask:
        """Per template. A corner of a picture may hold only a frame, and few cards cannot show what a series shares."""
        is_bare = np.maximum(self._blank, self._typical_blank) > SIGNS
        is_picture = (self._entries["smooth"] < BUSY) & ~is_bare
        return np.asarray((self.forms == Form.CARD) & ~(is_picture & (np.count_nonzero(is_picture) <= TELLING)))

    def without_pbtis(self) -> "Index":
        """The same index with every tile's PBTIs replaced by their mean, to show what they contribute."""
        signatures, index = (
            np.tile(projection().mean, (len(self.forms), 1)),
            Index(np.asarray(self._entries).reshape(-1, 1)),
        )
        signatures[:, PRINT], signatures[:, COLOR] = self._entries["print"], self._entries["color"]
        index._whole, index._pbtis = (ByteVectors(projection()(signatures)[:, 0, part]) for part in (WHOLE, PBTIS))
        index._uses_pbtis = False
        return index

    def ranked(
        self, signatures: Floats, kernel: Kernel | None = None, *, colorless: bool = False, orientations: int = 8
    ) -> Ranking:
        """Measure the distance from each of some views, in its first few orientations, to every template.

        The projection knows of no particular blur, and counts on color. So with a `kernel`, or for a `colorless` view,
        the nearest templates' prints are compared as well, under that blur.
        """
        if not self._uses_pbtis:
            signatures = signatures.copy()
            signatures[:, TILES] = projection().mean[TILES]
        projected = projection()(signatures, orientations).reshape(-1, DIMENSIONS + PBTI_DIMENSIONS)
        whole, pbtis = projected[:, WHOLE], projected[:, PBTIS]
        alike = self._pbtis.products(pbtis) if colorless else self._whole.products(whole)
        distances = np.subtract(1, alike, out=alike).reshape(len(signatures), orientations, -1)
        if colorless or (kernel and not kernel.is_none):
            for own, prints in zip(distances, in_each_orientation(signatures, orientations)[..., PRINT], strict=True):
                near = np.argpartition(own.min(axis=0), min(RERANKED, len(self.forms)) - 1)[:RERANKED]
                own[:, near] += PRINT_SHARE * (self._print_distances(prints, near, kernel) - own[:, near])
        return Ranking(distances, pbtis)

    def pbti_distances(self, pbtis: Floats) -> Floats:
        """Per template, from the nearest of some `Ranking.pbtis`."""
        return np.asarray(1 - self._pbtis.products(pbtis).max(axis=0))

    def face(self, template: int, view_corners: Points) -> Points:
        """Where a template's face lies, if its view lies at these corners."""
        if self.forms.item(template) == Form.CARD:
            return view_corners
        return mapped(self._entries[template]["face"], from_unit_square(view_corners))

    def kinship(self, template: int, classes: Integers, kin: tuple[int, ...] = ()) -> Kinship:
        """How like the other classes a template is. Those in `kin` count as its own."""
        if self._typical_spacing is None:
            probes = np.linspace(0, len(classes) - 1, min(len(classes), SPACING_PROBES)).astype(int)
            self._typical_spacing = float(np.median([self._spacing(int(probe), classes) for probe in probes]))
        blank = max(float(self._blank[template]), self._typical_blank)
        return Kinship(self._spacing(template, classes, kin), self._typical_spacing, blank, int(classes[-1]) + 1)

    def nearest_of(self, template: int, others: Integers) -> Integers:
        """The others, with those most like this template first."""
        return np.asarray(others[np.argsort(-self._whole[others] @ self._whole[template], kind="stable")])

    def has_color_twin(self, template: int, classes: Integers, signature: Floats) -> bool:
        """Whether a gray view may show a class that differs from this template's in little but color.

        It may if one is about as near, or if those that are nearest come in several colors.
        """
        distances = self.ranked(signature[None], colorless=True).distances[0].min(axis=0)
        near = np.argsort(distances)[:RERANKED]
        as_near = near[distances[near] < distances[template] + AS_NEAR]
        probes = near[distances[near] < distances[template] + 3 * AS_NEAR]
        return self._has_another_color(template, as_near, classes) or any(
            self._has_another_color(each, self._alike_in_gray(each, near), classes) for each in probes
        )

    def _has_another_color(self, template: int, others: Integers, classes: Integers) -> bool:
        colors = self._entries[[template, *others[classes[others] != classes[template]]]]["color"].astype(np.float32)
        return bool((1 - colors[1:] @ colors[0] > OTHER_COLOR).any())

    def _alike_in_gray(self, template: int, others: Integers) -> Integers:
        signature = np.zeros(SIZE, np.float32)
        signature[PRINT] = self._entries[template]["print"]
        distances = self._print_distances(in_each_orientation(signature)[:, PRINT], others, None)
        return np.asarray(others[distances.min(axis=0) < ALIKE_IN_GRAY])

    def _print_distances(self, prints: Floats, templates: Integers, kernel: Kernel | None) -> Floats:
        known = self._entries[templates]["print"].astype(np.float32)
        if kernel is None or kernel.is_none:
            return np.asarray(1 - prints @ known.T)
        transfer = transfers(kernel.weights(ROUGH))[: len(prints)].repeat(2, axis=1)
        return np.asarray(1 - (prints * transfer) @ known.T / np.sqrt(transfer**2 @ np.square(known).T + 1e-9))

    def _spacing(self, template: int, classes: Integers, kin: tuple[int, ...] = ()) -> float:
        if (key := (template, kin)) not in self._spacings:
            alike = self._whole.products(self._whole[template][None])[0]
            for own in (classes[template], *kin):
                alike[classes == own] = 0
            self._spacings[key] = 1 - float(alike.max())
        return self._spacings[key]
