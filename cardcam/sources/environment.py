"""Settings that OpenCV's video backends read from the environment. Import this before cv2: Windows needs it so."""

import os

# FFmpeg and OpenCV print stream addresses, passwords and all. cardcam reports their failures in its own words.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
# Otherwise OpenCV opens one video at a time, and a stream that hangs holds up every other source.
os.environ.setdefault("OPENCV_FFMPEG_IS_THREAD_SAFE", "1")
# With hardware transforms, Windows can take 12 s to open a camera.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
