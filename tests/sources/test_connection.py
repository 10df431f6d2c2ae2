import subprocess
import sys

import pytest

LEAVE_WHILE_CLEANING_UP_HANGS = """
import ctypes
from cardcam.sources.connection import exit_at_once

# Windows calls this as it does each library's cleanup, and it sleeps for ever.
kernel = ctypes.WinDLL("kernel32")
assert kernel.FlsSetValue(kernel.FlsAlloc(kernel.Sleep), ctypes.c_void_p(0xFFFFFFFF))
print("last words", end="")
exit_at_once(3)
"""


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows lets libraries clean up after `os._exit`")
def test_exiting_at_once_waits_for_no_library():
    ended = subprocess.run([sys.executable, "-c", LEAVE_WHILE_CLEANING_UP_HANGS], capture_output=True, timeout=120)
    assert (ended.returncode, ended.stdout) == (3, b"last words")
