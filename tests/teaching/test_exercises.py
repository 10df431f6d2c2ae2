import json

import matplotlib
import pytest
from matplotlib import pyplot

from cardcam.cli import main
from cardcam.teaching.exercises import SOLUTIONS, notebooks

NOTEBOOKS = {path: json.loads(text)["cells"] for path, text in notebooks().items()}
TASKS = [path for path in NOTEBOOKS if path.parent.name != SOLUTIONS]


def code_of(path):
    return [cell for cell in NOTEBOOKS[path] if cell["cell_type"] == "code"]


@pytest.mark.parametrize("path", TASKS, ids=str)
def test_the_solutions_pass_the_checks_and_the_unsolved_tasks_do_not(path, capsys):
    matplotlib.use("agg")
    names, unsolved = {}, None
    for task, solution in zip(code_of(path), code_of(SOLUTIONS / path), strict=True):
        if task["metadata"].get("tags") == ["check"]:
            attempt = names.copy()
            exec(unsolved, attempt)
            with pytest.raises(NotImplementedError):
                exec(task["source"], attempt)
        unsolved = task["source"] if task["source"] != solution["source"] else None
        exec(solution["source"], names)
    pyplot.close("all")
    assert capsys.readouterr().out.count(" is right") == 4
    assert "Answers" in str(NOTEBOOKS[SOLUTIONS / path])
    assert "Answers" not in str(NOTEBOOKS[path])


def test_the_command_copies_them_and_keeps_a_students_work(tmp_path, capsys):
    def copy(folder):
        with pytest.raises(SystemExit) as end:
            main(["exercises", str(folder)])
        return end.value.code

    assert copy(tmp_path) == copy(tmp_path) == 0
    assert len(TASKS) == len(list(tmp_path.glob("*.ipynb"))) == len(list(tmp_path.glob("solutions/*.ipynb"))) == 3
    worked, lost = (tmp_path / path for path in TASKS[:2])
    worked.write_text("my work")
    lost.unlink()
    assert copy(tmp_path) == 1
    assert (worked.read_text(), lost.exists()) == ("my work", True)
    assert worked.name in capsys.readouterr().err
    assert copy(worked) == 2
