"""Light, transforms, blur and geometry: pure functions on arrays."""
