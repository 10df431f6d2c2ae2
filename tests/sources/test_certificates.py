"""Streams over TLS, from a camera on 127.0.0.1 with a certificate of its own."""

import base64
import shutil
import ssl
import subprocess
import sys

import pytest

from cardcam.sources.opening import open_source
from cardcam.sources.source import SourceUnavailable
from tests.sources.videos import number, write_video

PLAYLIST = "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:2.4,\n{}\n#EXT-X-ENDLIST\n"

pytestmark = pytest.mark.skipif(not shutil.which("openssl"), reason="openssl makes the certificate")
trusts_a_file = pytest.mark.skipif(sys.platform == "win32", reason="Windows keeps its authorities elsewhere")


@pytest.fixture
def encrypt(network_camera, tmp_path):
    """Gives the camera a certificate for this name, and returns its file."""

    def certify(name="IP:127.0.0.1"):
        request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out camera.pem -subj /CN=camera -config empty"
        (tmp_path / "empty").touch()
        command = ["openssl", *request.split(), "-addext", f"subjectAltName={name}"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        network_camera.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        network_camera.tls.load_cert_chain(tmp_path / "camera.pem", tmp_path / "key.pem")
        return str(tmp_path / "camera.pem")

    return certify


def first_frame(url):
    with open_source(url) as stream:
        return number(stream.read())


def test_a_cameras_own_certificate_is_refused_before_the_password_is_sent_and_can_be_accepted(network_camera, encrypt):
    encrypt()
    with pytest.raises(SourceUnavailable, match=r"certificate .* refused .* with https\+insecure://\.$") as refusal:
        first_frame(f"https://me:secret@{network_camera.address}/video")
    assert (network_camera.requests, "secret" in str(refusal.value)) == ([], False)
    assert first_frame(f"https+insecure://{network_camera.address}/video") == 0


@trusts_a_file
def test_a_trusted_certificate_is_accepted(network_camera, encrypt, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", encrypt())
    assert first_frame(f"https://{network_camera.address}/video") == 0


@trusts_a_file
def test_a_trusted_certificate_of_another_host_is_refused(network_camera, encrypt, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", encrypt("DNS:camera.invalid"))
    with pytest.raises(SourceUnavailable, match="mismatch"):
        first_frame(f"https://{network_camera.address}/video")


@pytest.mark.parametrize("scheme", [pytest.param("https", marks=trusts_a_file), "https+insecure"])
def test_the_parts_of_a_playlist_are_fetched_like_the_list(network_camera, encrypt, monkeypatch, tmp_path, scheme):
    certificate = encrypt()
    if scheme == "https":
        monkeypatch.setenv("SSL_CERT_FILE", certificate)
    playlist = PLAYLIST.format("0.ts").encode()
    network_camera.files = {"/live.m3u8": playlist, "/0.ts": write_video(tmp_path / "0.ts").read_bytes()}
    network_camera.login = base64.b64encode(b"me:se/cret").decode()
    with open_source(f"{scheme}://me:se%2Fcret@{network_camera.address}/live.m3u8") as stream:
        assert [number(frame) for frame in stream] == list(range(60))


def test_a_playlist_needs_a_trusted_certificate_and_cannot_name_a_local_file(network_camera, encrypt, tmp_path):
    encrypt()
    part = write_video(tmp_path / "0.ts").as_uri()
    network_camera.files = {"/live.m3u8": PLAYLIST.format(part).encode()}
    with pytest.raises(SourceUnavailable, match="certificate"):
        first_frame(f"https://{network_camera.address}/live.m3u8")
    with pytest.raises(SourceUnavailable, match="gives no video"):
        first_frame(f"https+insecure://{network_camera.address}/live.m3u8")
