import pytest

from cardcam.errors import CardcamError
from cardcam.folders import MODELS
from cardcam.imaging import networks


@pytest.mark.parametrize(
    "content",
    [None, b"", b"not a network", (MODELS / "judge.onnx").read_bytes()[:5000]],
    ids=["missing", "empty", "text", "cut"],
)
def test_missing_or_damaged_weights_give_one_sentence(content, tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(networks, "MODELS", tmp_path)
    if content is not None:
        (tmp_path / "judge.onnx").write_bytes(content)
    with pytest.raises(CardcamError, match=r"judge\.onnx is missing or damaged; install cardcam again\.$"):
        networks.network.__wrapped__("judge")
    assert capfd.readouterr().err == ""


def test_the_weights_stay_small():
    assert 10**6 < sum(path.stat().st_size for path in (*MODELS.glob("*.onnx"), *MODELS.glob("*.npz"))) < 8 * 10**6
