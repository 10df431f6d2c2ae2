# %% text
# # 3. Moment invariants, LDA and PCA
#
# Moment invariants ignore rotation and scale in theory, but blur and noise move them. Almoosa, Bae and Juang, in
# *Toward Robust Moment Invariants for Image Registration*, learn from damaged copies which mixtures of them move least.
# You will do the same for ten cards.
#
# Run the cells in order. Each task has a line to replace, and then a cell that checks your work.

# %%
import cv2
import matplotlib.pyplot as plt
import numpy as np

import cardcam

rng = np.random.default_rng(0)
names = cardcam.demo_names(pictures=True)
cards = [np.pad(cardcam.to_light(cardcam.demo_card(name, 32)), ((17, 18), (24, 24))) for name in names]


def damaged(card):
    """Turned, scaled, defocused, and lit a little more or less."""
    pose = cv2.getRotationMatrix2D((39.5, 39.5), rng.uniform(0, 360), rng.uniform(0.8, 1.1))
    copy = cardcam.convolve(cv2.warpAffine(card, pose, (80, 80)), cardcam.disc_kernel(rng.uniform(0, 4)))
    return copy * (rng.uniform(0.9, 1.1) + rng.normal(0, 0.05, copy.shape))


copies = np.array([[damaged(card) for _ in range(60)] for card in cards])  # 10 cards × 60 copies × 80 × 80
plt.figure(figsize=(11, 3))
plt.axis("off")
shown = plt.imshow(np.vstack([np.hstack(cards), np.hstack(copies[:, 0])]), cmap="gray")

# %% text
# ## Task 1: a moment invariant
#
# Think of brightness f as mass, with its center at (xc, yc). The central moments are
#
# $$m_{pq} = \sum (x - x_c)^p \, (y - y_c)^q \, f(x, y)$$
#
# where x is the column and y the row. Write `moment`. The first affine moment invariant is built from it below.


# %%
def moment(image, p, q):
    # solution
    y, x = np.indices(image.shape)
    xc, yc = np.average(x, weights=image), np.average(y, weights=image)
    return np.sum((x - xc) ** p * (y - yc) ** q * image)
    # end


def first_ami(image):
    return (moment(image, 2, 0) * moment(image, 0, 2) - moment(image, 1, 1) ** 2) / moment(image, 0, 0) ** 4


# %% check
assert np.isclose(moment(np.array([[1.0, 0, 0, 0, 1]]), 2, 0), 8), "Two unit masses lie 2 columns from their center."
assert np.isclose(first_ami(cards[0]), cardcam.ami(cards[0])[0], rtol=1e-4), "Is the center weighted by brightness?"
print("Task 1 is right.")

# %% text
# `cardcam.ami` gives eight such invariants. Half of the copies are for learning and half for testing, and a test copy
# is named after the nearest mean of a card's learning copies.

# %%
features = cardcam.ami(copies, roots=True)  # 10 cards × 60 copies × 8 invariants
features = (features - features[:, :30].mean(axis=(0, 1))) / features[:, :30].std(axis=(0, 1))
learning, testing = features[:, :30], features[:, 30:]


def accuracy(axes):
    """In the space of these axes, which are the columns of a matrix."""
    apart = np.linalg.norm((testing @ axes)[:, :, None] - learning.mean(axis=1) @ axes, axis=-1)
    return np.mean(apart.argmin(axis=-1) == np.arange(10)[:, None])


print(f"All eight invariants: {accuracy(np.eye(8)):.0%}")

# %% text
# ## Task 2: PCA
#
# Principal component analysis finds the directions in which points spread most. For points given as rows, return the
# eigenvectors of their covariance as columns, the largest eigenvalue first. `np.linalg.eigh` puts the smallest first.


# %%
def pca(points):
    # solution
    return np.linalg.eigh(np.cov(points.T))[1][:, ::-1]
    # end


# %% check
points = learning.reshape(-1, 8)
spread = np.cov((points @ pca(points)).T)
assert np.allclose(spread, np.diag(np.diag(spread))), "On the new axes, the coordinates must be uncorrelated."
assert np.all(np.diff(np.diag(spread)) < 0), "Put the axis of the largest variance first."
print("Task 2 is right.")

# %% text
# ## Task 3: the scatter within a class
#
# PCA cannot tell the spread between cards from the spread that damage causes. Measure the second: for features given as
# classes × copies × n, subtract each class's own mean, and return the n × n covariance Sw of what is left.


# %%
def within_scatter(features):
    # solution
    return np.cov((features - features.mean(axis=1, keepdims=True)).reshape(-1, features.shape[-1]).T)
    # end


# %% check
toy = rng.normal(size=(3, 2000, 2)) * (1, 3) + rng.normal(0, 50, (3, 1, 2))
assert np.allclose(within_scatter(toy), np.diag([1, 9]), atol=0.6), "These classes each scatter by 1 and 9."
print("Task 3 is right.")

# %% text
# ## Task 4: LDA
#
# Linear discriminant analysis takes two steps.
#
# 1. Find a matrix W for which the copies of `features @ W` scatter by 1 in every direction. Its columns are the
#    eigenvectors of Sw, each divided by the square root of its eigenvalue.
# 2. Whatever spread is now left between the class means is real. Take their `pca`.
#
# Return W times those principal axes.


# %%
def lda(features):
    # solution
    variances, directions = np.linalg.eigh(within_scatter(features))
    rounding = directions / np.sqrt(variances)
    return rounding @ pca(features.mean(axis=1) @ rounding)
    # end


# %% check
learned = learning @ lda(learning)
assert np.allclose(within_scatter(learned), np.eye(8), atol=0.05), "The copies must scatter by 1 in every direction."
assert np.all(np.diff(learned.mean(axis=1).var(axis=0)) < 0), "Sort the axes by the spread of the class means."
assert accuracy(lda(learning)) > accuracy(np.eye(8)) + 0.2, "LDA should name far more of the test copies."
print("Task 4 is right.")

# %% text
# ## Two axes of each

# %%
figure, panels = plt.subplots(1, 2, figsize=(11, 4), layout="constrained")
for panel, (title, axes) in zip(panels, {"PCA": pca(points), "LDA, then PCA": lda(learning)}.items(), strict=True):
    for name, cloud in zip(names, testing @ axes[:, :2], strict=True):
        panel.scatter(*cloud.T, s=12, label=name)
    panel.set_title(f"{title}: {accuracy(axes[:, :2]):.0%} on two axes, {accuracy(axes):.0%} on all")
legend = panels[1].legend(loc="center left", bbox_to_anchor=(1, 0.5))

# %% text
# ## Three axes, by cardcam's own LDA
#
# `cardcam.lda` and `cardcam.pca` do what you have written. The paper plots the first three axes. cardcam's live ranking
# uses such an LDA too, of PBTIs, pattern and color, learned once from degraded drawings.

# %%
space = cardcam.lda(points, np.repeat(names, 30), axes=3)
box = plt.figure().add_subplot(projection="3d")
for cloud in space.project(testing):
    box.scatter(*cloud.T, s=12)

# %% text
# ## To think about
#
# 1. Why does PCA with all eight axes score exactly what the invariants scored without it?
# 2. Would the learned axes still work under motion blur? How does that differ from the PBTI?

# %% answer
# 1. It only turns the space, and that changes no distance. LDA also stretches it.
# 2. Only as far as motion moves the invariants the way that the learning copies did. The PBTI is proved for every
#    symmetric blur; learning covers what it was shown.
