"""Measure cardcam against its targets, and print the figures as Markdown."""

import argparse
import compileall
import os
import platform
import re
import sys
import traceback
from pathlib import Path

import cardcam
from benchmarks.figures import Findings, Plan, markdown_table
from benchmarks.isolation import run_alone
from cardcam.folders import cache_folder

ROWS = {
    "one-card": "speed",
    "tracked": "speed",
    "full-hd": "speed",
    "clutter": "speed",
    "things": "things",
    "live": "window",
    "settle": "window",
    "blocking": "window",
    "pages": "window",
    "launch": "window",
    "frozen": "window",
    "recognize": "commands",
    "features": "commands",
    "catalog": "scale",
    "peers": "accuracy",
    "pictures": "accuracy",
    "large": "scale",
    "large-window": "window",
    "soak": "window",
}
"""Each row is the function of that name in that module."""

_NEED_LARGE_GALLERY = {"large", "large-window"}
_ON_REQUEST = {"pictures", "soak", *_NEED_LARGE_GALLERY}
_CORES = 2


def main() -> int:
    rows, plan = _asked_for()
    plan.scratch.mkdir(parents=True, exist_ok=True)
    _limit_to_a_laptop()
    compileall.compile_dir(Path(cardcam.__file__).parent, quiet=2)  # as installing it does

    if _NEED_LARGE_GALLERY & set(rows):
        print("Preparing the large gallery, which takes minutes the first time", file=sys.stderr)
        run_alone("scale", "prepare_large", plan)
    found: list[Findings] = []
    for row in rows:
        print(f"Measuring {row}", file=sys.stderr)
        try:
            found.append(run_alone(ROWS[row], row.replace("-", "_"), plan))
        except Exception:  # one broken row must not cost the others' figures
            traceback.print_exc()
    figures = [figure for findings in found for figure in findings.figures]
    table = markdown_table(["Measure", "Measured", "Target", "Met"], [figure.cells() for figure in figures])
    parts = [_machine(plan), table if figures else "", *(findings.text for findings in found)]
    print("\n\n".join(filter(None, parts)))
    if "peers" in rows:
        print(f"The chart is {plan.chart}", file=sys.stderr)
    return 2 if len(found) < len(rows) else int(not plan.short and not all(figure.met for figure in figures))


def _asked_for() -> tuple[list[str], Plan]:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    which = f"any of {', '.join(ROWS)}; by default all but {', '.join(sorted(_ON_REQUEST))}"
    parser.add_argument("rows", nargs="*", metavar="ROW", help=which)
    parser.add_argument("--short", action="store_true", help="small sizes, only to see that everything runs")
    parser.add_argument("--scratch", type=Path, default=cache_folder() / "benchmarks", help="for the large gallery")
    parser.add_argument("--chart", type=Path, help="where peers draws its chart; by default in the scratch folder")
    parser.add_argument("--baseline", type=Path, metavar="CHECKOUT", help="another cardcam, to compare recognize with")
    parser.add_argument(
        "--pictures",
        type=Path,
        nargs=2,
        action="append",
        default=[],
        metavar=("ENROLL", "FOLDER"),
        help="what to enroll, and your own pictures of it in a subfolder per class; may be repeated",
    )
    options = parser.parse_args()
    rows = options.rows or (["pictures"] if options.pictures else [row for row in ROWS if row not in _ON_REQUEST])
    if unknown := set(rows) - set(ROWS):
        parser.error(f"there is no row called {min(unknown)}")
    if "pictures" in rows and not options.pictures:
        parser.error("the row pictures needs --pictures ENROLL FOLDER")
    has_display = sys.platform != "linux" or os.environ.keys() & {"DISPLAY", "WAYLAND_DISPLAY"}
    if not has_display and any(ROWS[row] == "window" for row in rows):
        parser.error("the window needs a display; put `xvfb-run -a -s '-screen 0 1920x1080x24'` before the command")
    chart = options.chart or options.scratch / "accuracy.png"
    return rows, Plan(options.short, options.scratch.absolute(), chart, options.baseline, options.pictures)


def _limit_to_a_laptop() -> None:
    for library in ("OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OMP_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"):
        os.environ[library] = "1"
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:_CORES])


def _machine(plan: Plan) -> str:
    import cv2

    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    processor = model[1] if model else platform.processor()
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    software = f"{platform.system()}, Python {platform.python_version()}, OpenCV {cv2.__version__}"
    return f"{processor}, {cores} cores, {software}." + (" A short run: do not quote it." if plan.short else "")


if __name__ == "__main__":
    sys.exit(main())
