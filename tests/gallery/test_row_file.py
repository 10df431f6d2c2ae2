import numpy as np

from cardcam.gallery import row_file
from cardcam.gallery.row_file import RowFile


def test_records_come_back_by_place_and_by_field_and_leave_no_file(tmp_path, monkeypatch):
    monkeypatch.setattr(row_file, "AT_ONCE", 3)
    dtype = np.dtype([("one", np.float16), ("pair", np.float16, 2)])
    numbers = np.arange(21, dtype=np.float16).reshape(7, 3)
    rows = RowFile(tmp_path, dtype, 7)
    for places in ([4, 5, 0, 2, 3], [6], [1]):
        rows.put(places, numbers[places])
    assert np.array_equal(rows["pair"], numbers[:, 1:])
    assert rows[[6, 0, 6]]["one"].tolist() == [18, 0, 18]
    assert rows[2]["pair"].tolist() == [7, 8]
    assert np.array_equal(np.asarray(rows).view(np.float16), numbers)
    del rows
    assert not list(tmp_path.iterdir())
