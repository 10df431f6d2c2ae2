"""Fit the linear classifier that tells things, people and the ground apart, and write patch_kinds.npz.

    python -m models.things.kinds

It learns from drawn scenes alone. The backbone's features carry that over to photographs.
"""

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression

from cardcam.imaging.arrays import Floats, Integers
from cardcam.things.backbone import backbone
from cardcam.things.kinds import WEIGHTS, Kind
from models.things.scenes import scene

SCENES = 800
PATCHES_OF_A_KIND = 30  # from one scene
PURE = 0.6  # share of a patch that is of one kind
LOOSENESS = 0.2  # the inverse of the penalty; a closer fit learns what is peculiar to drawings


def examples(seed: int) -> tuple[Floats, Integers]:
    """Some of one scene's patches, and their kinds."""
    rng = np.random.default_rng(seed)
    picture, kinds = scene(rng)
    side = int(rng.integers(13, 22))
    features = backbone().patches(picture, np.ones((side, side), bool)).features
    shares = cv2.resize(np.eye(len(Kind))[kinds], (side, side), interpolation=cv2.INTER_AREA).reshape(-1, len(Kind))
    chosen = np.concatenate([rng.permutation(np.flatnonzero(each > PURE))[:PATCHES_OF_A_KIND] for each in shares.T])
    return features[chosen], shares[chosen].argmax(axis=1)


def main() -> None:
    features, kinds = (np.concatenate(each) for each in zip(*map(examples, range(SCENES)), strict=True))
    model = LogisticRegression(C=LOOSENESS, max_iter=500).fit(features, kinds)
    np.savez(WEIGHTS, weights=np.vstack([model.coef_.T, model.intercept_]).astype(np.float32))
    print(f"{model.score(features, kinds):.1%} of {len(kinds):,} drawn patches are right.")


if __name__ == "__main__":
    main()
