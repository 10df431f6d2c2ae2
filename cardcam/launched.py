"""What the Start menu, a Mac app or a desktop's menu runs: the window, with standard error in a file.

If the window cannot open, the system shows that file. Qt is not asked to, since it may be what failed.
"""

import sys
import traceback
import webbrowser
from contextlib import redirect_stderr
from pathlib import Path

from cardcam.folders import cache_folder


def log_file() -> Path:
    return cache_folder().absolute() / "cardcam errors.txt"


def main() -> int:
    log_file().parent.mkdir(parents=True, exist_ok=True)
    with log_file().open("w", buffering=1, encoding="utf-8") as log, redirect_stderr(log):
        status = _run_window()
    if status:
        webbrowser.open(log_file().as_uri())
    return status


def _run_window() -> int:
    try:
        from cardcam import cli  # which may fail too

        cli.main(["gui"])
    except SystemExit as end:
        return int(end.code or 0)
    except Exception:
        print("cardcam could not start. If installing it again does not help, report this:\n", file=sys.stderr)
        traceback.print_exc()
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
