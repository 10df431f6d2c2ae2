"""The calls through COM, against a driver that is written in Python."""

import sys
import uuid

import pytest

if sys.platform != "win32":
    pytest.skip("COM is part of Windows", allow_module_level=True)

import comtypes
from comtypes.hresult import E_INVALIDARG

from cardcam.sources.camera_systems import directshow
from cardcam.sources.camera_systems.windows import EXPOSURE, FOCUS, MANUAL, Range


class ExposureOnly(comtypes.COMObject):
    _com_interfaces_ = (directshow.IAMCameraControl,)
    value = -6

    def GetRange(self, this, setting, *answers):
        return self.answer(setting, answers, (-11, -1, 1, -6, 3))

    def Get(self, this, setting, *answers):
        return self.answer(setting, answers, (self.value, MANUAL))

    def Set(self, this, setting, value, mode):
        if (setting, mode) == (EXPOSURE, MANUAL):
            self.value = value
        return self.answer(setting, (), ())

    def answer(self, setting, places, values):
        for place, value in zip(places, values, strict=True):
            place[0] = value
        return 0 if setting == EXPOSURE else E_INVALIDARG


def test_values_and_refusals_pass_through_com():
    driver = directshow.ComDriver(ExposureOnly().QueryInterface(directshow.IAMCameraControl))
    driver.set(EXPOSURE, -9, MANUAL)
    driver.set(FOCUS, 100, MANUAL)
    assert (driver.range(EXPOSURE), driver.get(EXPOSURE)) == (Range(-11, -1, 1, -6, 3), -9)
    assert (driver.range(FOCUS), driver.get(FOCUS)) == (None, None)


def test_a_path_that_no_camera_has_gives_no_driver():
    assert directshow.driver_of(rf"\\?\usb#{uuid.uuid4()}") is None
