"""Settings that libraries read from the environment as they load. `import cardcam` makes them first, in workers too."""

import os
import sys
from importlib.util import find_spec

# With hardware transforms, Windows can take 12 s to open a camera.
os.environ.setdefault("OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS", "0")

# ONNX Runtime would store a device ID and upload an event. Its function that turns this off comes too late.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# ONNX Runtime needs Microsoft's C++ runtime, which a Windows PC may lack, or have too old. PySide6 brings it.
if sys.platform == "win32" and (_bindings := find_spec("shiboken6")):
    os.add_dll_directory(_bindings.submodule_search_locations[0])
