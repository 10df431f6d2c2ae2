"""What the arrays mean. Arrays are indexed [y, x]; points are (x, y), with pixel centers at whole numbers."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

# OpenCV's and NumPy's stubs lose the element type at almost every call, so these aliases name a meaning, not a dtype.
Picture: TypeAlias = NDArray[Any]
"""uint8, height × width × 3, blue-green-red, sRGB-encoded: what cameras and files give."""

Pixels: TypeAlias = NDArray[Any]
"""A Picture, or one with a fourth channel: alpha, by which the colors are not multiplied."""

Light: TypeAlias = NDArray[Any]
"""float32 linear light, 1 for white; height × width (gray) or height × width × 3 (blue-green-red)."""

Mask: TypeAlias = NDArray[Any]
"""height × width; nonzero where the pixel belongs."""

Points: TypeAlias = NDArray[Any]
"""n × 2 floats, (x, y) in pixels."""

Floats: TypeAlias = NDArray[Any]
"""Real numbers; the docstring that uses it gives the shape."""

Spectrum: TypeAlias = NDArray[Any]
"""Complex Fourier coefficients."""

Integers: TypeAlias = NDArray[Any]
