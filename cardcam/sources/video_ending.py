"""Whether a video file stops short. FFmpeg takes the end of the bytes for the end of the video, and says nothing."""

from collections.abc import Callable
from contextlib import closing
from io import SEEK_END
from pathlib import Path
from typing import Any, BinaryIO

import av

from cardcam.sources.decoder import Decoder

_MAX_BOXES = 1_000_000  # a fragmented MP4 has several for every second
_TS_PACKETS = ((0, 188), (4, 192))  # bytes before the sync byte, and in all: plain, and from a camcorder
_ASF_FILE_PROPERTIES = bytes.fromhex("a1dcab8c47a9cf118ee400c00c205365")
_HEAD_BYTES = 65536


def is_cut_off(file: BinaryIO) -> bool:
    """Whether the file is shorter than its own structure says."""
    head = file.read(_HEAD_BYTES)
    size = file.seek(0, SEEK_END)

    def bytes_at(offset: int, count: int) -> bytes:
        file.seek(max(offset, 0))
        return file.read(count)

    for lead, packet in _TS_PACKETS:  # a transport stream states no length, but is made of whole packets
        if head[lead::packet][:3] == b"GGG":
            return bytes_at(size - packet + lead, 1) != b"G" or size % packet != 0
    if head[:4] == b"RIFF":  # AVI
        return size < 8 + int.from_bytes(head[4:8], "little")
    if head[:4] == b"\x1a\x45\xdf\xa3":  # Matroska and WebM, whose segment's size is all ones while recording
        length = head.partition(b"\x18\x53\x80\x67")[2]
        return length[:2] == b"\x01\x00" and size < len(head) - len(length) + 8 + int.from_bytes(length[1:8])
    if head[:4] == b"\x30\x26\xb2\x75":  # WMV
        return size < int.from_bytes(head.partition(_ASF_FILE_PROPERTIES)[2][24:32], "little")
    if head[:3] == b"FLV":  # each tag is followed by its size, 11 bytes of header included
        last_tag = int.from_bytes(bytes_at(size - 4, 4))
        return int.from_bytes(bytes_at(size - 4 - last_tag + 1, 3)) != last_tag - 11
    return head[4:8] == b"ftyp" and _boxes_overrun(bytes_at, size)


def _boxes_overrun(bytes_at: Callable[[int, int], bytes], size: int) -> bool:
    """MP4 and QuickTime files are a chain of boxes."""
    end = 0
    for _ in range(_MAX_BOXES):
        box = bytes_at(end, 16)
        length_field = int.from_bytes(box[:4])
        step = int.from_bytes(box[8:]) if length_field == 1 else length_field
        if step < 8 or not box[4:8].isalnum():  # the end, or a trailer such as some phones append
            break
        end += step
        if end > size:
            return True
    return False


def ends_in_mid_frame(path: Path) -> bool:
    """For MPEG files, which state no length at all. Only a strict decoder admits that a frame lacks its end."""
    with closing(Decoder.of_file(path)) as decoder:
        decoder.video.codec_context.options = {"err_detect": "explode"}
        since_key_frame: list[av.Packet[Any]] = []
        for packet in decoder.packets():
            if packet.stream is decoder.video:
                if packet.is_keyframe:
                    since_key_frame.clear()
                since_key_frame.append(packet)
        for packet in since_key_frame[:-1]:
            decoder.decode(packet)
        if decoder.damaged:  # its encoder bends the rules, so strictness proves nothing
            return False
        for packet in since_key_frame[-1:]:
            decoder.decode(packet)
        return decoder.damaged
