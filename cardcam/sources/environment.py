"""Settings that OpenCV's video backends read from the environment. Import this before cv2: Windows needs it so."""

import os

# FFmpeg prints stream addresses, passwords and all. cardcam reports its failures in its own words.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
# With hardware transforms, Windows can take 12 s to open a camera.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
