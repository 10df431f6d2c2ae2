# %% text
# # 2. Playing cards, and tiles
#
# Ojansivu and Heikkilä photographed ten similar cards, blurred them past reading, and named 95% by 18 PBTIs. You will
# repeat that on simulated shots, break it with an ordinary deck, and mend it.
#
# Run the cells in order. Each task has a line to replace, and then a cell that checks your work.

# %%
import cv2
import matplotlib.pyplot as plt
import numpy as np

import cardcam

FACE = np.s_[20:109, 33:97]  # where a card lies in its image of 130 × 130 pixels


def on_black(name):
    image = np.zeros((130, 130))
    image[FACE] = cardcam.to_light(cardcam.demo_card(name, 64))
    return image


def shoot(cards, blur, shift):
    """A shot of each: up to `shift` pixels off, turned a little, smeared by `blur` pixels or defocused, and noisy."""
    rng, shots = np.random.default_rng(0), []
    for card in cards:
        pose = cv2.getRotationMatrix2D((64.5, 64.5), rng.uniform(-1, 1), rng.uniform(0.99, 1.01))
        pose[:, 2] += rng.uniform(-shift, shift, 2)
        kernel = cardcam.line_kernel(blur, rng.uniform(0, 180)) if rng.random() < 0.5 else cardcam.disc_kernel(blur / 3)
        shots.append(cardcam.convolve(cv2.warpAffine(card, pose, (130, 130)), kernel) + rng.normal(0, 0.01, card.shape))
    return shots


def show(images, columns=10):
    rows = [np.hstack(images[start : start + columns]) for start in range(0, len(images), columns)]
    plt.figure(figsize=(columns + 1, 3))
    plt.imshow(np.vstack(rows), cmap="gray")
    plt.axis("off")


birds = [on_black(name) for name in cardcam.demo_names(pictures=True)]
bird_shots = shoot(birds * 6, blur=20, shift=8)
show(birds + bird_shots[:10])

# %% text
# ## Task 1: repeat the experiment
#
# `describe` turns an image into angles. Name each shot after the card whose angles are nearest by
# `cardcam.phase_distance`, and return the share of right answers. Shot i shows card `i % len(cards)`.


# %%
def accuracy(describe, cards, shots):
    # solution
    known, seen = np.array([describe(card) for card in cards]), np.array([describe(shot) for shot in shots])
    answers = cardcam.phase_distance(seen[:, None], known).argmin(axis=1)
    return np.mean(answers == np.arange(len(shots)) % len(cards))
    # end


# %% check
assert accuracy(cardcam.pbti, birds[:2], [birds[0], birds[1], birds[0], birds[0]]) == 0.75, "Three of these are right."
assert accuracy(cardcam.pbti, birds, bird_shots) >= 0.95, "Is each shot compared with every card?"
print("Task 1 is right.")

# %%
print(f"18 PBTIs:                         {accuracy(cardcam.pbti, birds, bird_shots):.0%}")
print(f"18 PBIs, which any shift changes: {accuracy(cardcam.pbi, birds, bird_shots):.0%}")

# %% text
# ## Task 2: break it
#
# Now take an ordinary deck of 52, with half the blur and hardly any shift.

# %%
names = cardcam.demo_names()
deck = [on_black(name) for name in names]
deck_shots = shoot(deck, blur=10, shift=2)
show(deck_shots[9:19])
whole = accuracy(cardcam.pbti, deck, deck_shots)
print(f"18 PBTIs: {whole:.0%}")

# %% text
# What do these cards have that the birds have not? Turn one upside down. Write `asymmetry`: the mean absolute
# difference between a card's face, `image[FACE]`, and that face after a half turn.


# %%
def asymmetry(image):
    # solution
    return np.abs(image[FACE] - np.rot90(image[FACE], 2)).mean()
    # end


# %% check
half_lit = np.zeros((130, 130))
half_lit[:, :65] = 1
assert np.isclose(asymmetry(half_lit), 1), "A half turn changes every pixel of this face by 1."
assert asymmetry(on_black("QH")) < 0.02, "A half turn is not a mirror image: flip both axes."
print("Task 2 is right.")

# %%
plt.figure()
for label, cards in {"the deck": deck, "the birds": birds}.items():
    sizes = cardcam.phase_distance(cardcam.pbti(cards), np.zeros(18))
    plt.scatter([asymmetry(card) for card in cards], sizes, label=label)
plt.xlabel("asymmetry")
plt.ylabel("distance of the PBTIs from zero")
legend = plt.legend()

# %% text
# A symmetric card could itself be a blur, of a single point of light. So an invariant to every symmetric blur gives it
# the PBTIs of a point, all zero, like every other such card.
#
# ## Task 3: cut it into tiles
#
# The parts of a symmetric card are not symmetric. Return nine overlapping tiles of `image[FACE]`, row by row, each 53
# pixels high and 38 wide. The face is 89 × 64, so they start at rows 0, 18 and 36, and at columns 0, 13 and 26.


# %%
def tiles(image):
    # solution
    return [image[FACE][top : top + 53, left : left + 38] for top in (0, 18, 36) for left in (0, 13, 26)]
    # end


# %% check
queen = on_black("QH")
assert np.shape(tiles(queen)) == (9, 53, 38), "Return nine tiles of 53 × 38."
assert np.array_equal(tiles(queen)[2], queen[FACE][:53, -38:]), "The third tile is the top right one."
assert np.array_equal(tiles(queen)[8], queen[FACE][-53:, -38:]), "The last tile is the bottom right one."
print("Task 3 is right.")

# %%
show([np.pad(tile, 2) for tile in tiles(queen)], columns=3)
print("The distance of each tile's PBTIs from zero. Why is the middle one so small?")
print(cardcam.phase_distance(cardcam.pbti(tiles(queen)), np.zeros(18)).reshape(3, 3).round(1))

# %% text
# ## Task 4: mend it
#
# Return the PBTIs of all nine tiles as one array of 162 angles. The FFT joins a tile's opposite edges, and takes the
# jump there for print. So first subtract each tile's mean, and multiply it by `TAPER`, which fades its edges.

# %%
ramps = [np.minimum(1, (side / 2 - np.abs(np.arange(side) - (side - 1) / 2)) / (0.15 * side)) for side in (53, 38)]
TAPER = np.outer(*ramps)


def tile_pbtis(image):
    # solution
    return cardcam.pbti([(tile - tile.mean()) * TAPER for tile in tiles(image)]).ravel()
    # end


# %% check
assert np.shape(tile_pbtis(queen)) == (162,), "Join the nine sets of 18 into one flat array."
assert cardcam.phase_distance(tile_pbtis(queen), tile_pbtis(queen + 1)) < 0.01, "Subtract the mean before tapering."
tiled = accuracy(tile_pbtis, deck, deck_shots)
assert tiled > max(0.85, whole + 0.3), f"{tiled:.0%} is too few. Is each tile tapered?"
print(f"Task 4 is right: {tiled:.0%} by tiles, against {whole:.0%} by the whole card.")

# %% text
# ## What the mending costs

# %%
for blur in (5, 20, 30):
    shots = shoot(deck, blur, shift=2)
    by_whole, by_tiles = (accuracy(describe, deck, shots) for describe in (cardcam.pbti, tile_pbtis))
    print(f"A blur of {blur:2} pixels: {by_whole:.0%} by the whole card, {by_tiles:.0%} by tiles")

# %% text
# ## cardcam's own tiles
#
# `cardcam.tile_pbtis` also weighs each angle by the strength of its waves. The method `pbti-tiles` decides by them
# alone: `cardcam recognize demo demo --method pbti-tiles`. The default method only starts from them. It then estimates
# the blur, which is no longer invariance, and is what names the cards where tiles fail.

# %%
known = cardcam.tile_pbtis([card[FACE] for card in deck])
for blur in (5, 20, 30):
    seen = cardcam.tile_pbtis([shot[FACE] for shot in shoot(deck, blur, shift=2)])
    right = cardcam.tile_distance(seen[:, None], known).argmin(axis=1) == np.arange(len(deck))
    print(f"A blur of {blur:2} pixels: {right.mean():.0%} by weighted tiles")

# %% text
# ## To think about
#
# 1. Why does heavy blur hurt the tiles so much more than the whole card?
# 2. Shoot the deck with `shift=8`. Which method suffers, and what must a program do about it?

# %% answer
# 1. The whole card keeps all its light inside the image, so its invariance is exact. Blur carries light across a
#    tile's border, so a blurred tile is not quite a blur of the sharp tile.
# 2. The tiles: a shift moves print into and out of each. A program must find the card's outline first, as cardcam
#    does, and the tiles then forgive what error is left.
