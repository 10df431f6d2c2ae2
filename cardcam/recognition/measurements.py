"""What is known of a candidate, as the numbers that its confidence is fitted on."""

import math

from cardcam.matching.candidate import Candidate
from cardcam.matching.template import Form


def measurements(candidate: Candidate) -> dict[str, float]:
    fit, opinion, difference = candidate.fit, candidate.opinion, candidate.opinion.difference
    return {
        "judge": opinion.same,
        "closer": candidate.closer or 0.0,
        "looked closer": float(candidate.closer is not None),
        "worst": float(opinion.differs.max()),
        "differs": float(opinion.differs.mean()),
        "residual": difference.overall,
        "peak": difference.peak,
        "distance": math.log(difference.distance + 0.01),
        "color": difference.hue,
        "sharper": difference.sharper,
        "misfit": math.log(1.01 - candidate.agreement),
        "ranked": candidate.hypothesis.distance,
        "keypoints": math.log1p(candidate.hypothesis.keypoints),
        "blur": fit.kernel.spread,
        "visible": candidate.visible,
        "spacing": candidate.kinship.spacing,
        "blank": candidate.kinship.blank,
        "classes": math.log(candidate.kinship.classes),
        "unexplained": candidate.unexplained,
        "stretch": candidate.stretch,
        "cut off": float(candidate.is_cut_off),
        "softened": fit.softened,
        "needs color": float(candidate.needs_color),
        "solid": float(fit.template.solid),
        "round": float(fit.template.form == Form.ROUND),
        "part": float(fit.template.part),
    }
