"""What a video's packets tell without being decoded: when each frame is shown, and whether any are missing."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from cardcam.sources.decoder import Decoder

# The others' length is FFmpeg's guess, from the bit rate or from the last packet.
_STATE_THEIR_LENGTH = {"asf", "avi", "flv", "matroska", "mov"}
_SPARE_SECONDS = 1.0  # by which a whole file may fall short of its stated length
_JUMP = 1.5  # times the usual step from frame to frame
_WRAPPING_SHARE, _WRAPPING_BYTES = 0.1, 1024  # what a container may add to a packet


@dataclass(frozen=True)
class Survey:
    times: list[int] | None
    """Each frame's time stamp, in rising order. None if the stamps cannot tell the frames apart."""
    frames: int
    has_hole: bool
    ends_early: bool


@dataclass
class _Stretch:
    """The bytes of a packet, and of those after it that state no place of their own."""

    start: int
    size: int
    video_time: int | None
    packets: int = 1


def survey(path: Path) -> Survey:
    shown: list[int | None] = []
    decoding_times: list[int] = []
    stretches: list[_Stretch] = []
    last_of_track: dict[int, _Stretch] = {}
    seconds = 0.0
    with closing(Decoder.of_file(path)) as decoder:
        for packet in decoder.packets():
            is_video = packet.stream is decoder.video
            if is_video and not packet.is_discard:  # a trimmed clip keeps frames that are never shown
                shown.append(packet.pts)
            if is_video and packet.dts is not None:
                decoding_times.append(packet.dts)
            if (time := packet.dts if packet.pts is None else packet.pts) is not None:
                seconds = max(seconds, float((time + (packet.duration or 0)) * packet.time_base))
            if packet.pos is not None:
                stretches.append(_Stretch(packet.pos, packet.size, packet.dts if is_video else None))
                last_of_track[packet.stream_index] = stretches[-1]
            elif packet.stream_index in last_of_track:
                last_of_track[packet.stream_index].size += packet.size
                last_of_track[packet.stream_index].packets += 1
        kind = decoder.container.format.name.partition(",")[0]
        ends_early = kind in _STATE_THEIR_LENGTH and seconds < decoder.stated_seconds - _SPARE_SECONDS
        # An MP4's index places every frame, so there it is the decoder that meets the bad ones.
        has_hole = kind != "mov" and _has_hole(stretches, decoder.video.frames if kind == "avi" else None)
        has_hole |= decoder.damaged or decoder.broken_off
    times = sorted({time for time in shown if time is not None})
    in_order = len(times) == len(shown) and decoding_times == sorted(decoding_times)
    return Survey(times if in_order else None, len(shown), has_hole, ends_early)


def _has_hole(stretches: list[_Stretch], stated_frames: int | None) -> bool:
    """Whether time is missing where bytes belong to no packet.

    Neither sign is enough alone: phones vary their frame rate, and containers hold padding and indexes.
    """
    steps = list(_steps(stretches))
    if not steps:
        return False
    longest = _JUMP * median(step for step, _ in steps)
    if stated_frames is not None:  # an AVI's frames are counted, not stamped, so time is missing only from their sum
        return stated_frames - sum(step for step, _ in steps) > longest and any(stray for _, stray in steps)
    padding = max((stray for step, stray in steps if step <= longest), default=0)
    return any(step > longest and stray > 2 * padding + _WRAPPING_BYTES for step, stray in steps)


def _steps(stretches: list[_Stretch]) -> Iterator[tuple[float, int]]:
    """The time from each frame to the next, and how many bytes between the two belong to no packet."""
    covered, stray, earlier, frames = 0, 0, None, 1
    for stretch in sorted(stretches, key=lambda stretch: stretch.start):
        stray += max(stretch.start - covered, 0)
        covered = max(covered, stretch.start + round(stretch.size * (1 + _WRAPPING_SHARE)) + _WRAPPING_BYTES)
        if stretch.video_time is not None:
            if earlier is not None:
                yield (stretch.video_time - earlier) / frames, stray
            stray, earlier, frames = 0, stretch.video_time, stretch.packets
