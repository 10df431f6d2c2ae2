"""What is known of a candidate, as the numbers that its confidence is fitted on."""

import math
from collections.abc import Mapping

from cardcam.matching.candidate import Candidate
from cardcam.matching.index import TELLING
from cardcam.matching.template import Form

Measurements = Mapping[str, float]

FLOOR = 0.01  # of a distance, before its logarithm is taken


def measurements(candidate: Candidate) -> dict[str, float]:
    fit, opinion, kinship = candidate.fit, candidate.opinion, candidate.kinship
    difference = opinion.difference
    return {
        # What the judge says
        "judge": opinion.same,
        "worst": float(opinion.differs.max()),
        "differs": float(opinion.differs.mean()),
        "visible": candidate.visible,
        "looked closer": float(candidate.closer is not None),
        "closer": candidate.closer or 0.0,
        # What is left of the view, once the expected picture is taken off
        "misfit": math.log(1 - candidate.agreement + FLOOR),
        "distance": math.log(difference.distance + FLOOR),
        "residual": difference.overall,
        "peak": difference.peak,
        "color": difference.hue,
        "sharper": difference.sharper,
        # How it was found, and what the fit had to assume
        "ranked": candidate.hypothesis.distance,
        "keypoints": math.log1p(candidate.hypothesis.keypoints),
        "blur": fit.kernel.spread,
        "softened": fit.softened,
        "stretch": candidate.stretch,
        # Whether it explains the whole object
        "unexplained": candidate.unexplained,
        "cut off": float(candidate.is_cut_off),
        # Whether it has twins, in the gallery or out of it
        "spacing": min(kinship.spacing, kinship.typical_spacing) * min((kinship.classes - 1) / TELLING, 1),
        "own spacing": kinship.spacing,
        "blank": kinship.blank,
        "classes": math.log(kinship.classes),
        "needs color": float(candidate.needs_color),
        # What kind of template it is
        "solid": float(fit.template.solid),
        "round": float(fit.template.form == Form.ROUND),
        "part": float(fit.template.part),
    }
