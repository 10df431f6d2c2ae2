"""Settings that OpenCV's camera backends read from the environment. Import this before cv2: Windows needs it so."""

import os

# With hardware transforms, Windows can take 12 s to open a camera.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")
