"""`python -m cardcam` is the same as `cardcam`."""

from cardcam.cli import main

if __name__ == "__main__":
    main()
