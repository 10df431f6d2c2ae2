"""Show a camera an object once; cardcam names it live, at any angle, through heavy blur."""
