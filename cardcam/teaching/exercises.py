"""The exercises as Jupyter notebooks. One script in `resources/exercises` gives both the tasks and the solution.

There, `# %%` starts a cell of code, `# %% check` a self-check, `# %% text` a text and `# %% answer` a text for the
solution alone. The lines from `# solution` to `# end` are what the student writes.
"""

import json
import re
from collections.abc import Callable
from pathlib import Path

from cardcam.folders import RESOURCES
from cardcam.reporting.outputs import unwritable

SOLUTIONS = "solutions"
_CELL = re.compile(r"^# %% ?(\w*)\n", re.MULTILINE)
_SOLVED = re.compile(r"^( *)# solution\n(.*?)\n *# end$", re.MULTILINE | re.DOTALL)
_UNSOLVED = r'\1raise NotImplementedError("Replace this line with your code.")'
_KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def notebooks() -> dict[Path, str]:
    """The text of each notebook, by its path within the folder of exercises."""
    scripts = sorted((RESOURCES / "exercises").glob("*.py"))
    return {
        Path(folder, script.stem + ".ipynb"): _notebook(script.read_text("utf-8"), solved=bool(folder))
        for folder in ("", SOLUTIONS)
        for script in scripts
    }


def copy_exercises(folder: Path, skip: Callable[[str], None]) -> list[Path]:
    """Write the notebooks that are missing, and list all that are as shipped. One that was worked on is kept."""
    fresh = []
    for name, text in notebooks().items():
        path = folder / name
        try:
            if path.exists() and path.read_bytes() != text.encode():
                skip(f"{path} has been changed, so it stays; delete it to get a fresh copy.")
                continue
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(text.encode())
        except OSError as error:
            raise unwritable(path, error) from error
        fresh.append(path)
    return fresh


def _notebook(script: str, *, solved: bool) -> str:
    _, *parts = _CELL.split(_SOLVED.sub(r"\2" if solved else _UNSOLVED, script))
    kept = [(kind, body) for kind, body in zip(parts[::2], parts[1::2], strict=True) if solved or kind != "answer"]
    cells = [{"id": f"cell-{number}", **_cell(kind, body.strip())} for number, (kind, body) in enumerate(kept)]
    notebook = {"cells": cells, "metadata": {"kernelspec": _KERNEL}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, ensure_ascii=False, indent=1) + "\n"


def _cell(kind: str, body: str) -> dict[str, object]:
    if kind in ("text", "answer"):
        text = re.sub(r"^# ?", "", body, flags=re.MULTILINE)
        return {"cell_type": "markdown", "metadata": {}, "source": "**Answers**\n\n" * (kind == "answer") + text}
    metadata = {"tags": [kind]} if kind else {}
    return {"cell_type": "code", "metadata": metadata, "source": body, "execution_count": None, "outputs": []}
