from functools import partial

import miniaudio
import pytest

from cardcam.errors import CardcamError
from cardcam.presenting import sounds
from cardcam.progress import Cancelled
from tests.gallery.samples import wav


@pytest.fixture(autouse=True)
def silent_output(monkeypatch):
    monkeypatch.setattr(
        miniaudio, "PlaybackDevice", partial(miniaudio.PlaybackDevice, backends=[miniaudio.Backend.NULL])
    )


def test_the_chime_is_played_to_its_end(monkeypatch):
    stream = miniaudio.stream_raw_pcm_memory(sounds.samples(), 1, 2)
    monkeypatch.setattr(miniaudio, "stream_raw_pcm_memory", lambda *_: stream)
    sounds.chime()
    assert next(stream, None) is None


def test_a_sound_ends_by_itself_or_when_it_is_cancelled():
    def cancel(done, total):
        raise Cancelled

    sounds.play(wav())
    with pytest.raises(Cancelled):
        sounds.play(wav(seconds=60), cancel)


def test_what_is_no_sound_is_named():
    with pytest.raises(CardcamError, match="cannot be played"):
        sounds.play(b"RIFF and no more")
