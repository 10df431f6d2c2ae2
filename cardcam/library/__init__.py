"""The plain functions that `cardcam` exports. They check what they are given, and leave the work to other packages."""
