import random
import shutil

from cardcam.gui.gallery import edits
from cardcam.sources.demo.art import PICTURE_NAMES

ACTIONS = 1000


def test_no_result_is_ever_from_an_outdated_gallery(
    window, session, table, snapshots, gallery_path, wait, qapp, monkeypatch
):
    monkeypatch.setattr("cardcam.gui.main_window.warn", lambda *_: None)  # some edits are rightly refused
    dice = random.Random(0)
    galleries = [gallery_path, shutil.copy(gallery_path, gallery_path.with_stem("other"))]
    tables = [table, type(table)()]
    tables[1].lay(PICTURE_NAMES[1])
    labelled = []

    def check():
        if (result := session.result) and result.gallery.classes:
            assert result.gallery is session.gallery is session.keeper.kept.gallery
            assert result.method == session.trainer.method
            assert session.frame.picture is session.feed.capture.newest.picture
            labelled.extend(each.label for each in result.objects if each.label)

    def name():
        return dice.choice([*session.gallery.names, *snapshots])

    session.updated.connect(check)
    session.gallery_changed.connect(check)
    actions = [
        lambda: edits.enroll(session, [dice.choice(list(snapshots.items()))], own=True),
        lambda: edits.rename(session, name(), dice.choice("abc")),
        lambda: edits.remove(session, [name()]),
        lambda: edits.undo(session),
        lambda: edits.redo(session),
        lambda: session.feed.open(dice.choice(tables)),
        lambda: session.trainer.set_method(dice.choice(["pbti", "pbi", "hu", "momi", "verified"])),
        lambda: session.keeper.open(dice.choice(galleries)),
        lambda: session.set_frozen(dice.random() < 0.3),
    ]
    for done in range(ACTIONS):
        dice.choice(actions)()
        if dice.random() < 0.3:  # otherwise the next action comes before this one has taken effect
            qapp.processEvents()
        if done % 100 == 0:
            wait(lambda: session.result and (session.result.gallery is session.gallery or not session.gallery.classes))

    session.feed.open(table)
    session.trainer.set_method("verified")
    session.keeper.open(gallery_path.with_stem("new"), create=True)
    edits.enroll(session, [("last", snapshots[PICTURE_NAMES[0]])], own=True)
    wait(lambda: labelled[-1:] == ["last"])
