"""Fit the weights behind `confidence`, and write confidence.json. From the repository's root:

    python -m models.calibrate [SUITE...]

Without arguments it uses drawn scenes alone. Each SUITE adds photographs: a folder with `enroll/`, one picture per class,
and `truth.csv`, with a row per object. Its columns are `folder` (or `case`) and `file`, which find the picture, and
`label` (empty for a stranger), `x` and `y`, a point on the object. It prints how well each suite's probabilities hold
when that suite is left out of the fit.
"""
