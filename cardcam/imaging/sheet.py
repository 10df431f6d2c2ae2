"""Captioned pictures as a piece of HTML, which is how a notebook shows them."""

import base64
import html
from collections.abc import Iterable

import cv2

from cardcam.imaging.arrays import Picture

HEIGHT = 112  # pixels of each picture
WIDEST = 3 * HEIGHT


def sheet_html(heading: str, captioned: Iterable[tuple[Picture, str]]) -> str:
    """The heading and the captions are plain text."""
    figures = "".join(_figure(picture, html.escape(caption)) for picture, caption in captioned)
    # Jupyter would typeset whatever lies between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{html.escape(heading)}</p>{figures}</div>'


def _figure(picture: Picture, caption: str) -> str:
    width = min(max(round(HEIGHT * picture.shape[1] / picture.shape[0]), 1), WIDEST)
    encoded = cv2.imencode(".png", cv2.resize(picture, (width, HEIGHT), interpolation=cv2.INTER_AREA))[1].tobytes()
    return (
        '<figure style="display: inline-block; vertical-align: top; margin: 4px; text-align: center">'
        f'<img src="data:image/png;base64,{base64.b64encode(encoded).decode()}" alt="{caption}">'
        f'<figcaption style="max-width: {max(width, HEIGHT)}px; overflow-wrap: anywhere">{caption}</figcaption>'
        "</figure>"
    )
