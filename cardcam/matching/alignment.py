"""Move a pose until the frame's detail lies on the expected picture's, by Gauss-Newton steps."""

from collections.abc import Callable
from functools import cache

import cv2
import numpy as np

from cardcam.imaging.arrays import Floats, Points
from cardcam.imaging.geometry import UNIT_SQUARE, from_unit_square, is_plausible, mapped
from cardcam.matching.pose import FACE, POWERS, SIDE, Pose, grid, grid_monomials

SETTLED = 0.15  # pixels; a smaller step ends the search
STIFFNESS = 2e-3  # of a bend, against the evidence for a shift
DAMPING = 1e-3


def detail(root_light: Floats, softness: float) -> Floats:
    """Band-passed, and divided by its own local strength, so that shadows, glare and tone curves hardly show."""
    reach = len(root_light) // 8 | 1
    smooth = cv2.GaussianBlur(root_light, (0, 0), softness)
    band = smooth - cv2.blur(smooth, (reach, reach))
    energy = cv2.blur(band * band, (2 * reach - 1, 2 * reach - 1))
    return np.asarray(band / np.sqrt(energy + np.float32(0.3 * cv2.mean(energy)[0] + 1e-7)))


def aligned(
    pose: Pose, look: Callable[[Pose], Floats], expected: Floats, weights: Floats, steps: int, *, bending: bool
) -> Pose:
    """`look` gives the frame's detail at a pose. Without `bending`, only the homography changes."""
    side = len(expected)
    every = side // 64
    sparse = np.s_[::every, ::every]
    pixels = FACE * side / SIDE  # in a side of the face
    across, down = (cv2.Sobel(expected, -1, dx, 1 - dx, scale=pixels / 8)[sparse].ravel() for dx in (1, 0))
    moves_x, moves_y = _moves(side, every, bending)
    jacobian = moves_x * across + moves_y * down
    weighted = jacobian * weights[sparse].ravel()
    normal = (weighted @ jacobian.T).astype(float)
    evidence = float(weights[sparse].ravel() @ (across * across + down * down)) / 2 + 1e-9
    stiffness = evidence * (
        STIFFNESS * np.repeat([sum(powers) > 1 for powers in POWERS], 2) if bending else np.zeros(8)
    )
    solver = np.linalg.inv(normal + np.diag(stiffness + evidence * DAMPING))
    for _ in range(steps):
        pull = weighted @ (expected - look(pose))[sparse].ravel()
        step = (solver @ (pull - stiffness * pose.bend.ravel() if bending else pull)).astype(np.float32)
        moved = Pose(pose.flat, pose.bend + step.reshape(-1, 2)) if bending else shifted(pose, _corner_steps(step))
        if not is_plausible(moved.flat):
            break
        pose = moved
        if np.abs(step).max() * pixels < SETTLED:
            break
    return pose


def shifted(pose: Pose, steps: Points) -> Pose:
    """With its corners moved by `steps`, in sides of the face."""
    return Pose(mapped(UNIT_SQUARE + steps, from_unit_square(pose.flat)), pose.bend)


def _corner_steps(step: Floats) -> Points:
    return np.asarray(step @ _CORNER_MOVES).T


def _projective_moves(points: Points) -> tuple[Floats, Floats]:
    x, y = (2 * points - 1).T
    one, zero = np.ones_like(x), np.zeros_like(x)
    return np.stack([one, x, y, zero, zero, zero, x * x, x * y]), np.stack([zero, zero, zero, one, x, y, x * y, y * y])


@cache
def _moves(side: int, every: int, bending: bool) -> tuple[Floats, Floats]:
    """Parameters × pixels: how each parameter moves each pixel, along x and along y."""
    if not bending:
        return _projective_moves(grid(side)[::every, ::every].reshape(-1, 2))
    terms = grid_monomials(side).reshape(side, side, -1)[::every, ::every].reshape(-1, len(POWERS)).T
    moves = np.zeros((2, len(POWERS), 2, terms.shape[1]), np.float32)
    moves[0, :, 0] = moves[1, :, 1] = terms
    return moves[0].reshape(2 * len(POWERS), -1), moves[1].reshape(2 * len(POWERS), -1)


_CORNER_MOVES = np.stack(_projective_moves(UNIT_SQUARE))
