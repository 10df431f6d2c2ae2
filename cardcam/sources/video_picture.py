"""From a decoded frame to the picture that a player shows: in sRGB, with square pixels, and upright."""

import struct

import av
import cv2
import numpy as np
from av.sidedata.sidedata import SideDataContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from cardcam.errors import CardcamError
from cardcam.imaging.arrays import Picture
from cardcam.sources.color_tags import BT2020, as_srgb
from cardcam.sources.video_format import check_size

# Color matrices, numbered as in ITU-T H.273.
_KNOWN_TO_FFMPEG = {0, 1, 4, 5, 6, 7, 9}
_NEARLY_USUAL = {2, 3, 10, 12, 13}  # untagged, of constant luminance, or derived from the primaries
_YCGCO = 8
_FROM_YCGCO = np.array([[1, -1, -1], [1, 1, 0], [1, -1, 1]])  # to blue, green, red
_HD_LINES = 720
_LONGEST_PIXEL = 4  # a file that states more is mistaken


class FrameConverter:
    def __init__(self, name: str, pixel_aspect: float) -> None:
        """Errors call the video `name`. `pixel_aspect` is a pixel's width over its height, or 0 if not stated."""
        self._name = name
        self._aspect = pixel_aspect if 1 / _LONGEST_PIXEL <= pixel_aspect <= _LONGEST_PIXEL else 1
        self._reformatter = VideoReformatter()

    def picture(self, frame: av.VideoFrame) -> Picture:
        size = round(frame.width * max(self._aspect, 1)), round(frame.height / min(self._aspect, 1))
        check_size(*size, self._name)
        picture = as_srgb(self._codes(frame), frame.color_trc, frame.color_primaries)
        if size != (frame.width, frame.height):
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC)
        return np.ascontiguousarray(_as_displayed(picture, frame))

    def _codes(self, frame: av.VideoFrame) -> Picture:
        """Blue, green and red, still in the video's own primaries and transfer function."""
        if frame.colorspace == _YCGCO:
            return self._from_ycgco(frame)
        if frame.colorspace in _KNOWN_TO_FFMPEG:
            matrix = None
        elif frame.colorspace in _NEARLY_USUAL:
            matrix = _usual_matrix(frame)
        else:
            raise CardcamError(f"{self._name} codes its colors in a rare way, such as ICtCp; export it as H.264 SDR.")
        converted = self._reformatter.reformat(frame, format="bgr24", src_colorspace=matrix, dst_colorspace=matrix)
        return np.asarray(converted.to_ndarray(), np.uint8)

    def _from_ycgco(self, frame: av.VideoFrame) -> Picture:
        same = Colorspace.ITU709  # With one matrix on both sides, FFmpeg only scales the planes.
        planes = self._reformatter.reformat(
            frame, format="yuv444p", src_colorspace=same, dst_colorspace=same, dst_color_range=ColorRange.JPEG
        ).to_ndarray(channel_last=True)
        offset = -_FROM_YCGCO @ (0, 128, 128)
        return cv2.transform(np.ascontiguousarray(planes, np.uint8), np.c_[_FROM_YCGCO, offset].astype(float))


def _usual_matrix(frame: av.VideoFrame) -> Colorspace:
    """The one that players assume."""
    if frame.color_primaries == BT2020:
        return Colorspace.BT2020
    return Colorspace.ITU709 if min(frame.width, frame.height) >= _HD_LINES else Colorspace.ITU601


def _as_displayed(picture: Picture, frame: av.VideoFrame) -> Picture:
    """Turned and mirrored by the frame's display matrix, to the nearest quarter turn."""
    # `frame.side_data` would make a reference cycle, and keep every frame until garbage is collected.
    matrix = SideDataContainer(frame).get("DISPLAYMATRIX")  # type: ignore[call-arg]
    if matrix is None:
        return picture
    a, b, _, c, d = struct.unpack_from("5i", matrix)  # (x, y) is shown at (ax + cy, bx + dy)
    if abs(b) > abs(a):
        picture, a, d = picture.swapaxes(0, 1), c, b
    return picture[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
