"""A run on disk. docs/results.md describes the format; every later release must read version 1."""

import json
import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import asdict, astuple, dataclass, replace
from datetime import datetime
from pathlib import Path

import cv2

from cardcam.errors import CardcamError, reason
from cardcam.folders import data_folder
from cardcam.imaging.arrays import Picture
from cardcam.sources.image_file import read_picture
from cardcam.teaching.experiments.card_run.shots import CARDS, Pose, Shot, Slot, slots

FORMAT = "cardcam card run"
VERSION = 1
INDEX = "run.json"
_LARGEST_INDEX = 1 << 20  # bytes; a full run's takes 20 kB


def runs_folder() -> Path:
    return data_folder() / "card runs"


@dataclass(frozen=True)
class CardRun:
    """A run at one moment. Each edit is on disk before it returns the new run, and a kill loses no other shot."""

    folder: Path
    cards: tuple[str, ...]
    demo: bool
    """Whether the simulated table stands in for a camera."""
    shots: Mapping[Slot, Shot]

    @classmethod
    def create(cls, cards: Sequence[str], *, demo: bool, parent: Path | None = None) -> "CardRun":
        """In a new folder that is named after the present time."""
        if not 2 <= len(set(cards)) == len(cards) <= CARDS:
            raise CardcamError(f"A run takes 2 to {CARDS} different cards; change the choice.")
        first = folder = (parent or runs_folder()) / datetime.now().strftime("%Y-%m-%d %H.%M.%S")
        number = 1
        while folder.exists():
            number += 1
            folder = first.with_name(f"{first.name} ({number})")
        return cls(folder, tuple(cards), demo, {})._saved()

    @classmethod
    def open(cls, folder: Path) -> "CardRun":
        folder = folder.parent if folder.name == INDEX else folder
        try:
            with (folder / INDEX).open("rb") as file:
                content = file.read(_LARGEST_INDEX)
        except OSError as error:
            remedy = "choose the folder of a guided run"
            raise CardcamError(f"{folder / INDEX} cannot be opened ({reason(error)}); {remedy}.") from error
        try:
            return cls._parsed(folder, json.loads(content))
        except (ValueError, KeyError, TypeError, RecursionError) as error:
            raise CardcamError(f"{folder / INDEX} is damaged or not cardcam's; choose another run.") from error

    @property
    def slots(self) -> list[Slot]:
        return slots(len(self.cards))

    @property
    def next_slot(self) -> Slot | None:
        """None once every shot is taken."""
        return next((slot for slot in self.slots if slot not in self.shots), None)

    def path(self, slot: Slot) -> Path:
        return self.folder / f"{slot.stem}.png"

    def picture(self, slot: Slot) -> Picture:
        return read_picture(self.path(slot))

    def with_shot(self, slot: Slot, shot: Shot, picture: Picture) -> "CardRun":
        self._write(self.path(slot), cv2.imencode(".png", picture)[1].tobytes())
        return replace(self, shots={**self.shots, slot: shot})._saved()

    def without(self, slot: Slot) -> "CardRun":
        """For a retake, which replaces the picture."""
        return replace(self, shots={each: shot for each, shot in self.shots.items() if each != slot})._saved()

    @classmethod
    def _parsed(cls, folder: Path, index: dict[str, object]) -> "CardRun":
        match index:
            case {"format": kind, "version": int(version)} if kind == FORMAT and version > VERSION:
                raise CardcamError(f"The run in {folder} is from a newer cardcam; upgrade cardcam to open it.")
            case {"format": kind, "version": 1, "cards": list(cards), "demo": bool(demo), "shots": dict(noted)} if (
                kind == FORMAT and all(isinstance(name, str) for name in cards)
            ):
                shots = {slot: _shot(noted[slot.stem]) for slot in slots(len(cards[:CARDS])) if slot.stem in noted}
                if 2 <= len(set(cards)) == len(cards) <= CARDS:
                    # A picture that was deleted is simply shot again.
                    kept = {slot: shot for slot, shot in shots.items() if (folder / f"{slot.stem}.png").is_file()}
                    return cls(folder, tuple(cards), demo, kept)
        raise ValueError(INDEX)

    def _saved(self) -> "CardRun":
        noted = {slot.stem: asdict(self.shots[slot]) for slot in self.slots if slot in self.shots}
        index = {"format": FORMAT, "version": VERSION, "cards": self.cards, "demo": self.demo, "shots": noted}
        self._write(self.folder / INDEX, json.dumps(index, indent=1).encode())
        return self

    def _write(self, path: Path, content: bytes) -> None:
        unfinished = path.with_suffix(".part")
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            unfinished.unlink(missing_ok=True)
            with unfinished.open("xb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            unfinished.replace(path)
        except OSError as error:
            remedy = "free some space or make the folder writable"
            raise CardcamError(f"Cannot save to {self.folder} ({reason(error)}); {remedy}.") from error


def _shot(noted: dict[str, dict[str, float]]) -> Shot:
    pose = Pose(*(float(noted["pose"][key]) for key in asdict(Pose())))
    if not (all(map(math.isfinite, astuple(pose))) and pose.width > 0 and pose.height > 0):
        raise ValueError(pose)
    return Shot(pose, bool(noted["simulated"]))


def saved_runs() -> list[CardRun]:
    """The runs in the user's data folder that can be opened, newest first."""
    runs = []
    for index in sorted(runs_folder().glob(f"*/{INDEX}"), reverse=True):
        try:
            runs.append(CardRun.open(index))
        except CardcamError:
            continue
    return runs
