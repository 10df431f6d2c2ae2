"""cardcam download"""

from cardcam.cli.output import progress_bar, say


def download() -> None:
    """Fetch the model for solid things ahead of time. Cards never need it.

    It is facebook/dinov2-small, 88 MB from the Hugging Face model hub. HF_HOME chooses the folder.
    """
    from cardcam.things.download import weights_path

    with progress_bar("Megabytes") as progress:
        path = weights_path(progress)
    say(f"The model for solid things is in {path.parent}.")
