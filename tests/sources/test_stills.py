import os

import pytest

from cardcam.errors import CardcamError
from cardcam.sources.stills import Stills, files_in
from tests.gallery.samples import card_photo, save


def test_a_folder_plays_in_natural_order_and_goes_on_after_a_bad_file(tmp_path):
    for name in ["10.png", "2.png", "more/1.png", ".cache/1.png"]:
        save(tmp_path / name, card_photo(0))
    (tmp_path / "3.jpg").write_bytes(b"broken")
    (tmp_path / "Thumbs.db").write_bytes(b"clutter")
    with Stills(tmp_path) as stills:
        first = stills.read()
        with pytest.raises(CardcamError, match=r"3\.jpg"):
            stills.read()
        frames = [first, *stills]
    assert [frame.source for frame in frames] == [str(tmp_path / name) for name in ["2.png", "10.png", "more/1.png"]]
    assert {(frame.index, frame.moving) for frame in frames} == {(0, False)}


def test_a_folder_without_pictures_says_so(tmp_path):
    with pytest.raises(CardcamError, match="no pictures"):
        Stills(tmp_path)


@pytest.mark.skipif(os.name != "posix", reason="Windows needs a privilege for links")
def test_linked_folders_are_followed_but_not_in_circles(tmp_path):
    save(tmp_path / "elsewhere" / "a.png", card_photo(0))
    (tmp_path / "deck").mkdir()
    (tmp_path / "deck" / "link").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "deck" / "loop").symlink_to(tmp_path / "deck")
    assert files_in(tmp_path / "deck") == [tmp_path / "deck" / "link" / "a.png"]
