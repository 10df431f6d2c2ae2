from cardcam.sources.demo.art import PICTURE_NAMES


def test_the_label_follows_the_card(window, session, table, wait):
    assert session.selected.label == PICTURE_NAMES[0]
    table.lay("QH")
    wait(lambda: session.selected and session.selected.label == "QH")
    assert session.result.gallery is session.gallery
