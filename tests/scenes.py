"""Generated pictures of the things that go wrong before a real camera."""

import cv2
import numpy as np

from cardcam.enrolling.subject import main_object
from cardcam.gallery.model import Gallery, GalleryClass, take_snapshot
from cardcam.imaging.blur import convolve
from cardcam.imaging.light import to_light, to_picture
from cardcam.sources.demo.table import PlacedCard, render

SIZE = (640, 480)
MIDDLE = (320, 240)
BLACK, FELT, LIGHT_TABLE = (22, 22, 22), (60, 110, 30), (205, 210, 215)
PALE, TAN, BROWN = (165, 180, 228), (95, 130, 185), (45, 60, 95)


def shot(art, background=BLACK, noise=1.5, **pose):
    return render(
        [PlacedCard(art, **{"center": MIDDLE, "width": 170, **pose})], SIZE, background=background, noise=noise
    )


def gallery_of(pictures):
    return Gallery(
        tuple(GalleryClass(name, (take_snapshot(picture, main_object(picture)),)) for name, picture in pictures.items())
    )


def relit(picture, gain=1.0, extra=0.0):
    return to_picture(to_light(picture) * np.float32(gain) + np.float32(extra))


def blurred(picture, kernel):
    return to_picture(convolve(to_light(picture), kernel))


def noisy(picture, sigma, seed=0):
    grain = np.random.default_rng(seed).normal(0, sigma, picture.shape)
    return np.clip(picture + grain, 0, 255).astype(np.uint8)


def _pixels(picture):
    return np.meshgrid(*(np.arange(n, dtype=np.float32) for n in picture.shape[1::-1]))


def with_shadow(picture, depth=0.5, angle=0.6):
    x, y = _pixels(picture)
    across = (x - MIDDLE[0] - 20) * np.cos(angle) + (y - MIDDLE[1]) * np.sin(angle)
    return relit(picture, (1 - depth * (0.5 + 0.5 * np.tanh(across / 14)))[..., None])


def with_glare(picture, center=(345, 205), radius=45, strength=0.4):
    x, y = _pixels(picture)
    spot = np.exp(-((x - center[0]) ** 2 + (y - center[1]) ** 2) / (2 * radius**2))
    on_card = cv2.morphologyEx((picture.max(axis=2) > 120).astype(np.uint8), cv2.MORPH_CLOSE, np.ones((35, 35)))
    return relit(picture, extra=(strength * spot * (0.1 + 0.9 * on_card))[..., None])


def bowed(picture, sag=9):
    x, y = _pixels(picture)
    return cv2.remap(picture, x + sag * ((y - MIDDLE[1]) / 120) ** 2, y, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)


def harsh_camera(picture):
    """More contrast and saturation, sharpening, and JPEG."""
    codes = picture.astype(np.float32) / 255
    gray = codes.mean(axis=2, keepdims=True)
    codes = np.clip(gray + 1.25 * (codes - gray), 0, 1)
    codes = 0.5 * codes + 0.5 * codes**2 * (3 - 2 * codes)
    codes += 0.6 * (codes - cv2.GaussianBlur(codes, (0, 0), 1.2))
    jpeg = cv2.imencode(".jpg", np.clip(255 * codes, 0, 255).astype(np.uint8), [cv2.IMWRITE_JPEG_QUALITY, 60])[1]
    return cv2.imdecode(jpeg, cv2.IMREAD_COLOR)


def soft_highlights(picture):
    return to_picture(np.log1p(2.5 * to_light(picture)) / np.log1p(2.5))


def on_background(background, art, **pose):
    """A card laid on any picture."""
    on_black, on_white = (to_light(shot(art, color, 0, **pose)) for color in ((0, 0, 0), (255, 255, 255)))
    uncovered = (on_white - on_black) / to_light(render([], SIZE, background=(255, 255, 255), noise=0))
    return noisy(to_picture(on_black + uncovered * to_light(background)), 1.5)


def on_white(art, **pose):
    """White on white: only a faint shadow marks the edge."""
    corners = PlacedCard(art, **{"center": MIDDLE, "width": 170, **pose}).corners
    table = cv2.fillPoly(np.full((*SIZE[::-1], 3), 232, np.uint8), [np.int32(corners + 1)], (170, 170, 170))
    return on_background(cv2.GaussianBlur(table, (0, 0), 2.5), art, **pose)


def clutter(seed=0):
    rng, picture = np.random.default_rng(seed), np.full((*SIZE[::-1], 3), 150, np.uint8)
    for _ in range(90):
        at, size = rng.integers(0, 640, 2).tolist(), rng.integers(4, 70, 2).tolist()
        cv2.ellipse(picture, at, size, rng.uniform(0, 180), 0, 360, rng.integers(0, 256, 3).tolist(), -1, cv2.LINE_AA)
    return picture


def with_foil(art):
    y, x = np.indices(art.shape[:2])
    return np.uint8(0.75 * art + 32 * (1 + np.cos((x + y)[..., None] / 50 + np.array([0, 2.1, 4.2]))))


def cover(seed):
    """Densely printed, from edge to edge."""
    art = cv2.resize(clutter(seed + 10), (330, 470), interpolation=cv2.INTER_AREA)
    cv2.rectangle(art, (0, 0), (330, 50), (40, 30, 150), -1)
    for row, line in ((35, "Collected stories"), (420, "With a new preface"), (450, "Second edition")):
        cv2.putText(art, line, (25, row), cv2.FONT_HERSHEY_SIMPLEX, 0.9, (255, 255, 255), 2)
    return cv2.putText(art, f"Volume {seed}", (20, 250), cv2.FONT_HERSHEY_SIMPLEX, 1.8, (255, 255, 255), 5)


def wood():
    grain = cv2.resize(np.random.default_rng(1).normal(size=(120, 6)), SIZE, interpolation=cv2.INTER_CUBIC)
    return np.clip((1 + 0.2 * grain)[..., None] * (35, 58, 92), 0, 255).astype(np.uint8)


def room(seed=0):
    """A bright wall with frames and shelves, a face, and a dark shirt in the middle."""
    rng = np.random.default_rng(seed)
    picture = np.full((*SIZE[::-1], 3), (190, 200, 205), np.uint8)
    for _ in range(40):
        corner = rng.integers(-20, 620, 2)
        cv2.rectangle(
            picture,
            corner.tolist(),
            (corner + rng.integers(15, 110, 2)).tolist(),
            rng.integers(20, 256, 3).tolist(),
            -1,
        )
    cv2.ellipse(picture, (320, 330), (215, 265), 0, 0, 360, (42, 32, 30), -1)
    cv2.ellipse(picture, (320, 5), (60, 70), 0, 0, 360, TAN, -1)
    return cv2.GaussianBlur(picture, (0, 0), 1.5)


def held(art, skin=TAN, background=None, sleeve=False, side=2, **pose):
    """Fingers behind the card, a thumb with its nail on the face, and the arm."""
    corners = PlacedCard(art, **{"center": MIDDLE, "width": 170, **pose}).corners
    start, end = corners[side], corners[(side + 1) % 4]
    unit = min(np.linalg.norm(corners[1] - corners[0]), np.linalg.norm(corners[2] - corners[1]))
    along = (end - start) / np.linalg.norm(end - start) * unit
    outward = np.array([along[1], -along[0]])

    def limb(picture, a, b, thickness, shade):
        ends = [np.rint(0.6 * start + 0.4 * end + x * along + y * outward).astype(int).tolist() for x, y in (a, b)]
        for share, light in ((1, 0.85), (0.75, 0.95), (0.45, 1)):
            cv2.line(picture, *ends, [shade * light * c for c in skin], round(share * thickness * unit), cv2.LINE_AA)

    behind = np.full((*SIZE[::-1], 3), BLACK, np.uint8) if background is None else background.copy()
    limb(behind, (-0.3, 0.7), (-0.45, 0.9) if sleeve else (-1.5, 4), 0.75, 0.95)
    limb(behind, (-0.2, 0.5), (0.25, -0.3), 0.22, 0.7)
    picture = on_background(behind, art, **pose)
    limb(picture, (-0.35, 0.5), (0.06, -0.2), 0.25, 1)
    limb(picture, (0.02, -0.13), (0.06, -0.2), 0.14, 1.1)
    return picture


def bordered(art, color=(18, 18, 18), share=0.06):
    border = round(share * art.shape[1])
    return cv2.copyMakeBorder(art[border:-border, border:-border], *4 * [border], cv2.BORDER_CONSTANT, value=color)


def poster(seed, size=(250, 350)):
    """A borderless card of colored shapes, with no white to lean on."""
    rng = np.random.default_rng(seed)
    art = np.full((*size[::-1], 3), rng.integers(70, 230, 3), np.uint8)
    for _ in range(9):
        points = rng.integers(-30, 380, 2) * (size[0] / 350, size[1] / 350) + rng.integers(-70, 70, (3, 2))
        cv2.fillPoly(art, [points.astype(np.int32)], rng.integers(20, 256, 3).tolist(), cv2.LINE_AA)
    return art


def thing(seed, angle=0.0, scale=1.0, center=MIDDLE, round_token=False):
    """A lumpy, patterned object, or a round one."""
    rng = np.random.default_rng(seed)
    turn = np.linspace(0, 2 * np.pi, 90)
    lumps = sum(rng.uniform(0.05, 0.16) * np.cos(k * turn + rng.uniform(0, 6)) for k in (2, 3, 5))
    outline = 175 + 105 * (1 + (0 if round_token else lumps)) * np.stack([np.cos(turn), np.sin(turn)])
    mask = cv2.fillPoly(np.zeros((350, 350, 3), np.uint8), [outline.T.astype(np.int32)], (255, 255, 255), cv2.LINE_AA)
    art = cv2.multiply(np.maximum(poster(seed, (350, 350)), 80), mask, scale=1 / 255)
    matrix = cv2.getRotationMatrix2D((175, 175), angle, scale)
    matrix[:, 2] += np.subtract(center, 175)
    return noisy(np.maximum(cv2.warpAffine(art, matrix, SIZE), 20), 1.5)


def round_card(art, **pose):
    """A card's face on a disc."""
    face = art[8:-8, 8:-8]
    side = int(1.25 * art.shape[0])
    disc = np.full((side, side, 3), face[len(face) // 2, 0], np.uint8)
    top, left = (side - face.shape[0]) // 2, (side - face.shape[1]) // 2
    disc[top : top + face.shape[0], left : left + face.shape[1]] = face
    mask = cv2.circle(np.zeros_like(disc), (side // 2, side // 2), side // 2 - 2, (255, 255, 255), -1, cv2.LINE_AA)
    return shot(np.maximum(cv2.multiply(disc, mask, scale=1 / 255), 22), **{"width": 300, **pose})
