"""What cardcam ships ready-made, and the code that makes it."""
