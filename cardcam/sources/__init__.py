"""Where frames come from: cameras, videos, stills, streams and the simulated table."""
