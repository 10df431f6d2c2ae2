import ctypes.util
import os
import queue
import sys
import time
import wave
from contextlib import closing

import pytest

from cardcam.card_names import is_red, spoken
from cardcam.presenting import speech
from cardcam.recognition.events import Event


def event(kind, label, number):
    return Event(kind, label, number, 1, "a.mp4", 0)


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("QH", "queen of hearts"),
        ("Q♥", "queen of hearts"),
        ("10c", "10 of clubs"),
        ("A♠\ufe0f", "ace of spades"),
        ("Air_Elemental", "Air Elemental"),
        ("Ash", "Ash"),
        ("<silence msec='9000'/>", "silence msec='9000'/"),
    ],
)
def test_how_names_are_spoken(name, words):
    assert spoken(name) == words


def test_which_names_are_red():
    assert list(filter(is_red, ["QH", "QS", "10♦", "2♣", "HD", "Ah", "Red"])) == ["QH", "10♦", "Ah"]


def test_only_what_is_still_in_view_is_spoken(tmp_path, monkeypatch):
    heard = tmp_path / "heard"
    heard.touch()
    program = "import sys; print('ready', flush=True); print(input(), file=open(sys.argv[1], 'a'), flush=True)"
    monkeypatch.setattr(speech, "VOICE", (sys.executable, "-c", program, heard))
    with closing(speech.Speaker(pytest.fail)) as speaker:
        appeared = [event("appeared", label, number) for number, label in enumerate(["QH", "KS", None, "2D"])]
        speaker.announce([*appeared, event("left", "KS", 1)])
        wait_until(lambda: "diamonds" in heard.read_text())
    assert heard.read_text().splitlines() == ["queen of hearts", "2 of diamonds"]


def test_a_missing_voice_is_told_once(monkeypatch):
    monkeypatch.setattr(speech, "VOICE", (sys.executable, "-c", "raise RuntimeError"))
    problems = queue.SimpleQueue()
    with closing(speech.Speaker(problems.put)) as speaker:
        assert "No voice" in problems.get(timeout=30)
        speaker.announce([event("appeared", "QH", 1)])
    assert problems.empty()


@pytest.mark.skipif(sys.platform != "linux" or not ctypes.util.find_library("espeak-ng"), reason="no eSpeak")
def test_the_real_voice_makes_sound(tmp_path, monkeypatch):
    """A stand-in for the player keeps what it is given."""
    (tmp_path / "aplay").write_text(f'#!/bin/sh\ncp "$1" "{tmp_path}/new" && mv "{tmp_path}/new" "{tmp_path}/said.wav"')
    (tmp_path / "aplay").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=os.pathsep)
    with closing(speech.Speaker(pytest.fail)) as speaker:
        speaker.announce([event("appeared", "QH", 1)])
        wait_until((tmp_path / "said.wav").exists)
    with wave.open(str(tmp_path / "said.wav")) as sound:
        assert sound.getnframes() > 0.5 * sound.getframerate()
