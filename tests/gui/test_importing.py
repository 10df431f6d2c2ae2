"""The window asks before it imports folders that can be read in two ways."""

from tests.gallery.samples import card_photo, save


def test_two_sets_are_asked_about_and_then_their_namesakes(window, session, answer, wait, tmp_path):
    for seed, name in enumerate(["one/elf", "one/orc", "two/imp", "two/orc"]):
        save(tmp_path / "sets" / f"{name}.png", card_photo(seed))
    before = session.gallery
    window.galleries.import_paths([tmp_path / "sets"])
    assert "“one” (and 1 more)" in answer("Cancel")
    window.galleries.import_paths([tmp_path / "sets"])
    answer("Different things: 4 classes")
    assert session.gallery is before
    assert "“one orc”" in answer("Join them: 3 classes")
    wait(lambda: session.gallery is not before)
    assert session.gallery.names == (*before.names, "elf", "orc", "imp")
