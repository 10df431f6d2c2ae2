"""A Windows camera's own controls, through COM. They work while either backend has the camera open."""

from collections.abc import Iterator
from contextlib import suppress
from ctypes import POINTER, byref, c_long, c_ulong, c_void_p
from typing import Any

import comtypes
from comtypes import COMMETHOD, GUID, HRESULT, COMError, IUnknown
from comtypes.automation import VARIANT
from comtypes.persist import IPropertyBag

from cardcam.sources.camera_systems.windows import Range, device_of

_DEVICE_ENUMERATOR = GUID("{62BE5D10-60EB-11D0-BD3B-00A0C911CE86}")
_VIDEO_INPUTS = GUID("{860BB310-5D01-11D0-BD3B-00A0C911CE86}")


def _interface(name: str, iid: str, methods: dict[str, list[tuple[list[str], Any]]]) -> Any:
    """Methods come in the order of Windows' headers. Those that are never called only hold their place."""
    declared = [COMMETHOD([], HRESULT, method, *arguments) for method, arguments in methods.items()]
    return type(IUnknown)(name, (IUnknown,), {"_iid_": GUID(iid), "_methods_": declared})


_IN, _OUT = ["in"], ["out"]
_GIVEN, _ANSWER = (_IN, c_long), (_OUT, POINTER(c_long))
_BINDING = [(_IN, c_void_p), (_IN, c_void_p), (_IN, POINTER(GUID)), (_OUT, POINTER(POINTER(IUnknown)))]
_PERSISTING = ("GetClassID", "IsDirty", "Load", "Save", "GetSizeMax")

IAMCameraControl = _interface(
    "IAMCameraControl",
    "{C6E13370-30AC-11D0-A18C-00A0C9118956}",
    {"GetRange": [_GIVEN, *[_ANSWER] * 5], "Set": [_GIVEN] * 3, "Get": [_GIVEN, _ANSWER, _ANSWER]},
)
IMoniker = _interface(
    "IMoniker",
    "{0000000F-0000-0000-C000-000000000046}",
    {**{method: [] for method in _PERSISTING}, "BindToObject": _BINDING, "BindToStorage": _BINDING},
)
IEnumMoniker = _interface(
    "IEnumMoniker",
    "{00000102-0000-0000-C000-000000000046}",
    {"Next": [(_IN, c_ulong), (_OUT, POINTER(POINTER(IMoniker))), (_OUT, POINTER(c_ulong))]},
)
ICreateDevEnum = _interface(
    "ICreateDevEnum",
    "{29840822-5B84-11D0-BD3B-00A0C911CE86}",
    {"CreateClassEnumerator": [(_IN, POINTER(GUID)), (_OUT, POINTER(POINTER(IEnumMoniker))), (_IN, c_ulong)]},
)
_BASE_FILTER = GUID("{56A86895-0AD4-11CE-B03A-0020AF0BA770}")


class ComDriver:
    """Use it, and let go of it, on the thread that made it."""

    def __init__(self, control: Any) -> None:
        self._control = control

    def range(self, setting: int) -> Range | None:
        with suppress(COMError):
            return Range(*self._control.GetRange(setting))
        return None

    def get(self, setting: int) -> int | None:
        with suppress(COMError):
            return int(self._control.Get(setting)[0])
        return None

    def set(self, setting: int, value: int, mode: int) -> None:
        with suppress(COMError):  # as when it was unplugged, which the next read reports
            self._control.Set(setting, value, mode)


def driver_of(path: str) -> ComDriver | None:
    """None if no camera has this path, or if it has no controls."""
    with suppress(OSError):  # OpenCV may have set COM up on this thread already, in another way
        comtypes.CoInitialize()
    for moniker in _video_inputs():
        with suppress(COMError):  # a virtual camera has no path
            properties = moniker.BindToStorage(None, None, byref(IPropertyBag._iid_)).QueryInterface(IPropertyBag)
            if device_of(properties.Read("DevicePath", VARIANT(), None)) == device_of(path):
                return ComDriver(moniker.BindToObject(None, None, byref(_BASE_FILTER)).QueryInterface(IAMCameraControl))
    return None


def _video_inputs() -> Iterator[Any]:
    with suppress(COMError, OSError):  # Windows without its media features has no DirectShow
        enumerator = comtypes.CoCreateInstance(_DEVICE_ENUMERATOR, ICreateDevEnum, comtypes.CLSCTX_INPROC_SERVER)
        monikers = enumerator.CreateClassEnumerator(byref(_VIDEO_INPUTS), 0)
        while monikers and (moniker := monikers.Next(1)[0]):
            yield moniker
