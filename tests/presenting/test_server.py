import json
import re
import shutil
import socket
import threading
from contextlib import closing
from dataclasses import replace
from functools import partial
from http.client import HTTPConnection
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import cv2
import numpy as np
import pytest

from cardcam.errors import CardcamError
from cardcam.gallery.attachments import Attachment
from cardcam.gallery.details import Details
from cardcam.gallery.model import Gallery, GalleryClass
from cardcam.presenting.server import MAX_BACKLOG, MAX_CLIENTS, EventServer
from cardcam.recognition.events import Event
from tests.gallery.samples import encoded, wav
from tests.results import snapshot

FRIEND = "http://localhost:8000"
DOCS = Path(__file__).parents[2] / "docs"


def event(kind="appeared", label="QH", number=1):
    return Event(kind, label, number, 3, "a.mp4", 12, 0.99, snapshot(200 if label else 90))


def serve(server, name, **details):
    gallery = Gallery((GalleryClass(name, (snapshot(200),), Details(**details)),))
    server.classes = lambda: gallery


@pytest.fixture
def server():
    with closing(EventServer(0, [FRIEND])) as made:
        serve(made, "QH")
        yield made


@pytest.fixture
def get(server):
    responses = []

    def request(path, **headers):
        connection = HTTPConnection("127.0.0.1", server.port, timeout=30)
        connection.request("GET", path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        responses.append(connection.getresponse())
        return responses[-1]

    yield request
    for response in responses:
        response.close()


def next_event(stream):
    return json.loads(next(line for line in stream if line.startswith(b"data: "))[6:])


def test_a_client_hears_what_is_in_view_and_then_what_happens(server, get):
    server.publish([event(label="KS", number=2), event("left", "KS", 2), event()])
    stream = get("/events")
    server.publish([event("left")])
    first, second = next_event(stream), next_event(stream)
    assert (first["event"], first["label"], first["track"], first["again"]) == ("appeared", "QH", 3, True)
    assert (second["event"], second["object"]) == ("left", first["object"])
    picture = cv2.imdecode(np.frombuffer(get(first["picture"]).read(), np.uint8), cv2.IMREAD_UNCHANGED)
    assert picture.shape == (140, 100, 4) and picture[0, 0, 3] == 0 and tuple(picture[70, 50]) == (200, 200, 200, 255)


def test_nothing_from_the_camera_is_served(server, get):
    stream, unknown = get("/events"), event(label=None)
    server.publish([unknown, event()])
    assert next_event(stream)["label"] == "QH"
    assert get(f"/snapshots/{unknown.snapshot.digest}.png").status == 404
    assert get("/../theme.qss").status == 404


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Origin": "http://localhost:8001"},
        {"Origin": "null"},
        {"Referer": "http://other.example/page"},
        {"Sec_Fetch_Site": "cross-site"},
    ],
)
def test_other_hosts_and_pages_are_refused(get, headers):
    assert [get(path, **headers).status for path in ("/", "/events")] == [403, 403]


def test_a_picture_is_served_only_while_a_class_has_it(server, get):
    server.publish([event()])
    path = next_event(get("/events"))["picture"]
    serve(server, "renamed")
    assert get(path).status == 200
    server.classes = Gallery
    assert get(path).status == 404


def test_clients_that_have_hung_up_leave_their_places(server, get):
    for _ in range(MAX_CLIENTS + 8):
        stream = get("/events")
        assert stream.status == 200
        stream.close()


def test_a_named_origin_is_let_in(get):
    assert get("/events", Origin=FRIEND).headers["Access-Control-Allow-Origin"] == FRIEND
    assert get("/").headers["Access-Control-Allow-Origin"] is None


@pytest.mark.parametrize("origin", ["*", "null", "localhost:8000", "http://localhost/page.html"])
def test_only_one_site_can_be_named(origin):
    with pytest.raises(CardcamError, match="origin"):
        EventServer(0, [origin])


def test_a_busy_port_is_explained(server):
    with pytest.raises(CardcamError, match=f"Port {server.port} cannot be used"):
        EventServer(server.port)


def test_it_listens_to_this_computer_only(server):
    assert server._listener.socket.getsockname()[0] == "127.0.0.1"


def test_a_client_that_never_reads_is_dropped(server, get):
    stalled = server.subscribe()
    with socket.create_connection(("127.0.0.1", server.port)) as vanishing:
        vanishing.sendall(f"GET /events HTTP/1.0\r\nHost: localhost:{server.port}\r\n\r\n".encode())
        vanishing.recv(1)
    server.publish([event()] * 2 * MAX_BACKLOG)
    assert stalled.qsize() == MAX_BACKLOG + 1
    assert next_event(get("/events"))["label"] == "QH"


@pytest.fixture(scope="module")
def browser():
    if not (driver := shutil.which("chromedriver")):
        pytest.skip("no Chromium with its driver")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    for flag in ("--headless", "--no-sandbox", "--disable-gpu", "--disable-dev-shm-usage"):
        options.add_argument(flag)
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as made:
        yield made


def wait_for(browser, script):
    from selenium.webdriver.support.wait import WebDriverWait

    return WebDriverWait(browser, 30, 0.02).until(lambda _: browser.execute_script(f"return {script}"))


def test_the_overlay_in_a_browser(server, browser):
    name = "<b>Q♥</b> &amp; <img src=x>"
    browser.get(server.url)
    server.publish([event(label=name)])
    assert wait_for(browser, "document.querySelector('img')?.naturalWidth") == 100
    assert wait_for(browser, "document.querySelector('main').textContent") == name
    assert wait_for(browser, "getComputedStyle(document.body).backgroundColor") == "rgba(0, 0, 0, 0)"
    server.publish([event("left", name)])
    assert wait_for(browser, "!document.querySelector('figure')")


def test_the_overlay_takes_the_custom_css_of_obs(server, browser):
    browser.get(server.url)
    style = "Object.assign(document.createElement('style'), {textContent: 'main { color: rgb(1, 2, 3) }'})"
    browser.execute_script(f"document.head.append({style})")
    assert wait_for(browser, "getComputedStyle(document.querySelector('main')).color") == "rgb(1, 2, 3)"


def test_the_overlay_can_show_one_zone(server, browser):
    browser.get(server.url + "?zone=my+side")
    server.publish([replace(event(label="theirs", number=2), zone="far"), replace(event(), zone="my side")])
    assert wait_for(browser, "document.querySelector('main').textContent") == "QH"


def test_eight_overlay_pages_all_get_their_pictures(server, browser):
    browser.get(server.url)
    browser.execute_script("window.pages = [1, 2, 3, 4, 5, 6, 7].map(n => window.open('/?max=' + n))")
    server.publish([event()])
    assert wait_for(browser, "[window, ...pages].every(page => page.document.querySelector('img')?.naturalWidth)")
    browser.execute_script("pages.forEach(page => page.close())")


def test_the_overlay_shows_a_class_s_own_name_text_and_picture_and_plays_its_sound(server, browser):
    picture, sound = Attachment.of(encoded(np.zeros((30, 20, 3), np.uint8))), Attachment.of(wav())
    fields = {"name": "<i>Queen</i>", "description": "<script>1</script>" * 20}
    serve(server, "QH", fields=fields, picture=picture, sound=sound)
    browser.get(server.url)
    server.publish([event(number=2)])
    assert wait_for(browser, "document.querySelector('img')?.naturalWidth") == 20
    assert wait_for(browser, "document.querySelector('main').textContent") == "".join(fields.values())
    server.publish([event(number=3)])
    assert wait_for(browser, "sound.duration") == pytest.approx(0.1)


def test_the_documented_page_works_once_its_origin_is_named(server, browser, tmp_path):
    page = re.search(r"```html\n(.*?)```", (DOCS / "events.md").read_text("utf-8"), re.DOTALL)[1]
    (tmp_path / "index.html").write_text(page.replace("8765", str(server.port)), "utf-8")
    server.publish([event()])
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path)) as site:
        threading.Thread(target=site.serve_forever, args=(0.02,), daemon=True).start()
        browser.get(origin := f"http://127.0.0.1:{site.server_port}")
        assert wait_for(browser, "events.readyState === EventSource.CLOSED && !document.body.innerText.includes('QH')")
        server.origins.add(origin)
        browser.refresh()
        assert wait_for(browser, "document.body.innerText.includes('QH')")
        site.shutdown()
