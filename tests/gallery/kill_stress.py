"""Kill a process at random moments while it edits a gallery and its tally, and check that no confirmed edit is lost.

python -m tests.gallery.kill_stress [KILLS]
"""

import copy
import json
import random
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cardcam.gallery.store import GalleryFile
from cardcam.tally.entries import Entry, Seen, packed
from cardcam.tally.store import TallyFile
from tests.gallery.samples import snapshot

ROOT = Path(__file__).parents[2]
KILLS_PER_FILE = 10  # Then a new file is begun, so that creating one is interrupted too.
CONFIRMED = "confirmed"


def opened(file):
    tallies = TallyFile(file)
    tallies.open()
    return tallies


def state_of(tallies):
    """Each class's snapshots and fields, and each label's count."""
    classes = tallies.tally.gallery.classes
    return {
        "classes": {each.name: [[one.digest for one in each.snapshots], dict(each.fields)] for each in classes},
        "counts": {line.label: line.count for line in tallies.tally.seen()},
    }


def planned(file, tallies, before, history, rng):
    """A random edit, and the state that it should leave. `history` says how to take back the gallery's edits."""
    classes, counts = (after := copy.deepcopy(before)).values()
    actions = ["add", "add", "rename", "remove", "describe", "undo", "count", "count", "count", "take out"]
    action = rng.choice(actions) if classes else "add"
    name, fresh = rng.choice([*classes] or [""]), f"class {rng.getrandbits(48)}"
    if action == "count":
        counts[name] = counts.get(name, 0) + 1
        seen = Seen("a.jpg", 0, (0, 0), *packed(snapshot(rng.getrandbits(48), 128), lossless=False))
        entry = Entry("", rng.random(), name, classes[name][0][0], seen=seen)
        return after, lambda: tallies.edit(lambda tally: tally.add(entry))
    if action == "take out" and counts:
        del counts[(line := rng.choice(tallies.tally.seen())).label]
        return after, lambda: tallies.edit(lambda tally: tally.remove(line))
    if action == "undo" and history:
        after["classes"], old_names = history.pop()
        after["counts"] = {old_names.get(label, label): count for label, count in counts.items()}
        return after, file.undo
    history.append((before["classes"], {fresh: name} if action == "rename" else {}))
    if action == "rename":
        classes[fresh] = classes.pop(name)
        after["counts"] = {fresh if label == name else label: count for label, count in counts.items()}
        return after, lambda: file.rename(name, fresh)
    if action == "remove":
        del classes[name]
        return after, lambda: file.remove(name)
    if action == "describe":
        classes[name][1] = {"text": fresh}
        return after, lambda: file.set_fields(name, {"text": fresh})
    pairs = [(each, snapshot(rng.getrandbits(48), 128)) for each in dict.fromkeys([fresh, name or fresh])]
    for each, new in pairs:
        classes.setdefault(each, [[], {}])[0].append(new.digest)
    return after, lambda: file.add_all(pairs)


def edit_until_killed(path, seed):
    """Print what the file is about to hold, make the edit, and confirm it."""
    rng = random.Random(seed)
    print("started", flush=True)
    tallies = opened(file := GalleryFile(path, create=True))
    state, history = state_of(tallies), []
    while True:
        state, edit = planned(file, tallies, state, history, rng)
        print(json.dumps(state), flush=True)
        edit()
        print(CONFIRMED, flush=True)
        tallies.refresh()


def kill_repeatedly(folder, kills):
    """Returns how many edits were confirmed, and how many kills left a half-written transaction behind."""
    rng, edits, interrupted = random.Random(0), 0, 0
    for kill in range(kills):
        path = folder / f"{kill // KILLS_PER_FILE}.cardcam"
        if is_new := kill % KILLS_PER_FILE == 0:
            confirmed = {"classes": {}, "counts": {}}
            if kill // KILLS_PER_FILE % 2:  # so that the migration is interrupted too
                with GalleryFile(shutil.copy(Path(__file__).with_name("version-1.cardcam"), path)) as file:
                    confirmed = state_of(opened(file))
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
            found = state_of(tallies := opened(file))
            assert found in (confirmed, intended), f"kill {kill} lost an edit or left half of one"
            seen = [entry.seen for entry in tallies.tally.entries if entry.seen and entry.label in file.gallery.by_name]
            pictures = [each.snapshot for each in seen]
            assert all(each.load().any() for each in [*file.gallery.snapshots, *filter(None, pictures)])
        confirmed = found
    return edits, interrupted


if __name__ == "__main__":
    if sys.argv[1:2] == ["--edit"]:
        edit_until_killed(Path(sys.argv[2]), int(sys.argv[3]))
    count = int(sys.argv[1]) if sys.argv[1:] else 200
    with tempfile.TemporaryDirectory() as scratch:
        made, midway = kill_repeatedly(Path(scratch), count)
    print(f"{count} kills, {midway} of them inside a transaction; none of {made} confirmed edits was lost")
