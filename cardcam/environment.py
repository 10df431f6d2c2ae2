"""Settings that libraries read from the environment as they load. `import cardcam` makes them first, in workers too."""

import os

# With hardware transforms, Windows can take 12 s to open a camera.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

# ONNX Runtime would store a device ID and upload an event. Its function that turns this off comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
