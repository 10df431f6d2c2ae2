"""Videos as other programs write them. Frame n shows the number n in its lower half, under a band of noise."""

from fractions import Fraction

import av
import numpy as np

from cardcam.sources.opening import open_source

BITS = 8
CODECS = {".avi": "mpeg4", ".flv": "flv", ".mpg": "mpeg2video", ".webm": "libvpx", ".wmv": "wmv2", ".mjpeg": "mjpeg"}


def numbered(index, size=(96, 64)):
    width, height = size
    picture = np.random.default_rng(index).integers(0, 256, (height, width, 3), np.uint8)
    picture[height // 2 :] = np.repeat(255 * (index >> np.arange(BITS) & 1), width // BITS)[:, None]
    return picture


def number(frame):
    bits = frame.picture[-8:].reshape(8, BITS, -1).mean(axis=(0, 2)) > 128
    return int(bits @ (1 << np.arange(BITS)))


def write_video(path, ticks=range(60), *, size=(96, 64), first=0, sound=0, codec=None, options=None):
    """`ticks` are the frames' times, in 25ths of a second. `sound` is the length of a sound track, in seconds."""
    with av.open(f"file:{path}", "w", container_options=options) as file:
        codec = codec or CODECS.get(path.suffix, "libx264")
        # To the encoders, each frame of noise looks like a new scene, which would get a key frame.
        steady = {"libx264": {"sc_threshold": "0"}, "libvpx": {}, "mjpeg": {}}.get(
            codec, {"sc_threshold": "1000000000"}
        )
        video = file.add_stream(codec, 25, {"g": "12"} | steady)
        encoder = video.codec_context
        encoder.width, encoder.height = size
        encoder.pix_fmt, encoder.bit_rate = "yuvj420p" if codec == "mjpeg" else "yuv420p", 600_000
        audio = file.add_stream("aac", 8000, layout="mono") if sound else None
        for index, tick in enumerate(ticks, first):
            frame = av.VideoFrame.from_ndarray(numbered(index, size), format="bgr24")
            frame.pts, frame.time_base = tick, Fraction(1, 25)
            file.mux(video.encode(frame))
        file.mux(video.encode(None))
        if audio:
            noise = np.random.default_rng(0).random((1, 8000 * sound), np.float32)
            samples = av.AudioFrame.from_ndarray(noise, format="fltp", layout="mono")
            samples.sample_rate, samples.pts = 8000, 0
            file.mux(audio.encode(samples) + audio.encode(None))
    return path


def replay(path):
    with open_source(str(path)) as video:
        return list(video), video.warning
