"""What to ask before importing folders that can be read in two ways."""

from collections.abc import Collection, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path

from cardcam.enrolling.exported import read_sample
from cardcam.enrolling.labelled import ListedPicture, labelled_pictures
from cardcam.enrolling.layout import Doubt, Reading, file_under_classes
from cardcam.enrolling.turning import clips_among
from cardcam.enrolling.zips import Zips
from cardcam.errors import CardcamError
from cardcam.gallery.store import SUFFIX
from cardcam.wording import counted, first_of

_OF_A_FOLDER = "Do the pictures in {0} show different things, or one thing?"
_OF_NAMES = {
    Doubt.NAMESAKES_APART: "Several folders use one name, as for {0}. Do such namesakes show one thing?",
    Doubt.DOWNLOADS_JOINED: "There are several downloads called {0}. Do they show one thing?",
    Doubt.CASES_JOINED: "{0} is also spelled in another case. Do such names mean one thing?",
}
_APART = (Doubt.NUMBERS_APART, Doubt.NAMES_APART, Doubt.NAMESAKES_APART)


@dataclass(frozen=True)
class Question:
    text: str
    answers: list[tuple[str, Reading]]
    """Each one's words and meaning, the likelier first."""


def open_question(paths: Sequence[Path], reading: Reading, enrolled: Collection[str]) -> Question | None:
    """The first thing that `reading` leaves in doubt. The import itself names the inputs that cannot be used."""
    with closing(Zips()) as zips:
        clips = clips_among(paths)
        paths = [path for path in paths if (path.suffix.lower() != SUFFIX or path.is_dir()) and path not in clips]
        pictures = labelled_pictures(paths, zips, lambda _: None, reading, enrolled)
        examples = {doubt: picture for picture, filing in pictures for doubt in filing.doubts}
        # The answer about folders decides which names there are, so it comes first.
        doubts = sorted(examples, key=lambda doubt: doubt[0].is_of_names)
        doubt = next((each[0] for each in doubts if not _is_export(examples[each])), None)
    if doubt is None:
        return None
    if doubt.is_of_names:
        options = {
            "Keep them apart": replace(reading, namesakes="apart"),
            "Join them": replace(reading, namesakes="join"),
        }
    else:
        options = {
            "Different things": replace(reading, class_per="picture"),
            "One thing in each folder": replace(reading, class_per="folder"),
        }
    answers = []
    for words, answer in options.items():
        filings = file_under_classes([(picture.path, picture.given) for picture, _ in pictures], answer, enrolled)
        answers.append((f"{words}: {counted(len({filing.label for filing in filings}), 'class')}", answer))
    text = _OF_NAMES.get(doubt, _OF_A_FOLDER).format(first_of([name for kind, name in doubts if kind is doubt]))
    return Question(text, answers if doubt in _APART else answers[::-1])


def _is_export(picture: ListedPicture) -> bool:
    """An exported picture says which class it is of."""
    try:
        return read_sample(picture).exported_as is not None
    except CardcamError:
        return False
