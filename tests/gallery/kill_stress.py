"""Kill a process at random moments while it edits a gallery, and check that no confirmed edit is lost.

python -m tests.gallery.kill_stress [KILLS]
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cardcam.gallery.store import GalleryFile
from tests.gallery.samples import digests, snapshot

ROOT = Path(__file__).parents[2]
KILLS_PER_FILE = 10  # Then a new file is begun, so that creating one is interrupted too.
CONFIRMED = "confirmed"


def edit_until_killed(path, seed):
    """Print what the gallery is about to hold, make the edit, and confirm it."""
    rng = random.Random(seed)
    print("started", flush=True)
    file = GalleryFile(path, create=True)
    state, history = dict(digests(file.gallery)), []
    while True:
        action = rng.choice(["add", "add", "rename", "remove", "undo"]) if state else "add"
        name, fresh = rng.choice([*state] or [""]), f"class {rng.getrandbits(48)}"
        if action == "undo" and history:
            after, edit, arguments = history.pop(), file.undo, ()
        else:
            history.append(state)
            after = {key: value for key, value in state.items() if key != name}
            if action == "rename":
                after, edit, arguments = after | {fresh: state[name]}, file.rename, (name, fresh)
            elif action == "remove":
                edit, arguments = file.remove, (name,)
            else:
                pairs = [(each, snapshot(rng.getrandbits(48), 128)) for each in {fresh, name or fresh}]
                after = state | {each: [*state.get(each, []), new.digest] for each, new in pairs}
                edit, arguments = file.add_all, (pairs,)
        print(json.dumps(after), flush=True)
        edit(*arguments)
        print(CONFIRMED, flush=True)
        state = after


def kill_repeatedly(folder, kills):
    """Returns how many edits were confirmed, and how many kills left a half-written transaction behind."""
    rng, edits, interrupted = random.Random(0), 0, 0
    for kill in range(kills):
        path = folder / f"{kill // KILLS_PER_FILE}.cardcam"
        if is_new := kill % KILLS_PER_FILE == 0:
            confirmed = {}
        command = [sys.executable, "-m", "tests.gallery.kill_stress", "--edit", path, str(kill)]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as child:
            lines = [child.stdout.readline() for _ in range(1 if is_new else 3)][1:]
            time.sleep(rng.uniform(0, 0.005 if is_new else 0.1))
            assert child.poll() is None, "the editing process failed by itself"
            child.kill()
            lines += child.stdout.readlines()
        intended = confirmed
        for line in lines:
            if line.strip() == CONFIRMED:
                confirmed, edits = intended, edits + 1
            elif line.endswith("\n"):
                intended = json.loads(line)
        interrupted += Path(f"{path}-journal").exists()
        with GalleryFile(path, create=is_new) as file:
            found = dict(digests(file.gallery))
            assert found in (confirmed, intended), f"kill {kill} lost an edit or left half of one"
            assert all(each.load().any() for each in file.gallery.snapshots)
        confirmed = found
    return edits, interrupted


if __name__ == "__main__":
    if sys.argv[1:2] == ["--edit"]:
        edit_until_killed(Path(sys.argv[2]), int(sys.argv[3]))
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as scratch:
        made, midway = kill_repeatedly(Path(scratch), count)
    print(f"{count} kills, {midway} of them inside a transaction; none of {made} confirmed edits was lost")
