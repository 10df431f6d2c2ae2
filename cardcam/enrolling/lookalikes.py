"""Which new snapshots have a print like that of another class, by their rows of the index. No picture is read."""

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Integers, Mask
from cardcam.matching.index import ENTRY
from cardcam.matching.signature import COLOR, PRINT, SIZE, in_each_orientation

NEIGHBORS = 8  # a print's twins in other colors are as near as its duplicate
COLOR_WEIGHT = 0.3  # a lamp changes color more than print
AT_ONCE = 200  # snapshots
FEW = 100  # snapshots; in trees of fewer, FLANN may find too few neighbors, and then it fails

_EVERY_ROW: dict[str, bool | int | float | str] = {"algorithm": 0}
_TREES: dict[str, bool | int | float | str] = {"algorithm": 1, "trees": 4}


def lookalikes(entries: Floats, classes: Integers, is_new: Mask, within: float) -> tuple[Integers, Floats]:
    """For each new snapshot: the most alike of another class, and the distance between their prints.

    Of two new ones, only the later gets the other. Prints that are not `within` this distance give infinity.
    """
    rows = entries.view(ENTRY)[:, 0]
    prints, new = rows["print"].astype(np.float32), np.flatnonzero(is_new)
    cv2.setRNGSeed(0)
    trees = cv2.flann.Index(prints, _TREES if len(prints) > FEW else _EVERY_ROW)
    nearest, distances = [], []
    for own in np.split(new, range(AT_ONCE, len(new), AT_ONCE)):
        signatures = np.zeros((len(own), SIZE), np.float32)
        signatures[:, PRINT], signatures[:, COLOR] = prints[own], rows["color"][own]
        turned = in_each_orientation(signatures)
        queries = np.ascontiguousarray(turned[..., PRINT]).reshape(-1, prints.shape[1])
        found, squares = trees.knnSearch(queries, min(NEIGHBORS, len(prints)), params={"checks": 32})
        near = np.asarray(found, np.intp).reshape(*turned.shape[:2], -1)
        by_color = 1 - np.einsum("sonc,soc->son", rows["color"][near].astype(np.float32), turned[..., COLOR])
        near, by_color, by_print = (np.reshape(each, (len(own), -1)) for each in (near, by_color, squares / 2))
        is_rival = (classes[near] != classes[own, None]) & ~(is_new[near] & (near > own[:, None]))
        by_print = np.where(is_rival & (by_print < within), by_print, np.inf)
        best = np.arange(len(own)), (by_print + COLOR_WEIGHT * by_color).argmin(axis=1)
        nearest.append(near[best])
        distances.append(by_print[best])
    return np.concatenate(nearest), np.concatenate(distances)
