# %% text
# # 1. Build the PBTI
#
# You will build, from the FFT up, a set of angles that neither blur nor shift can change. On the way you will find a
# misprint in the paper that proposed them: Ojansivu and Heikkilä, *Object Recognition Using Frequency Domain Blur
# Invariant Features*.
#
# Run the cells in order. Each task has a line to replace, and then a cell that checks your work.

# %%
import matplotlib.pyplot as plt
import numpy as np

import cardcam

TURN = 2 * np.pi
u = cardcam.frequencies(18)  # 18 rows of (u1, u2): cycles across the image, and cycles down it


def on_black(name):
    return np.pad(cardcam.to_light(cardcam.demo_card(name, 64)), ((20, 21), (33, 33))).astype(float)


sharp = on_black("Alba")
blurred = cardcam.convolve(sharp, cardcam.line_kernel(56, angle=15))
moved = np.roll(blurred, (9, -5), axis=(0, 1))

figure, axes = plt.subplots(1, 3, figsize=(8, 3))
for panel, (title, image) in zip(axes, {"sharp": sharp, "blurred": blurred, "moved": moved}.items(), strict=True):
    panel.imshow(image, cmap="gray")
    panel.set(title=title, xticks=[], yticks=[])

# %% text
# ## Task 1: phases
#
# Return the phase φ(u) of the image's Fourier transform, for each row of `u`. You need `np.fft.fft2` and `np.angle`.
# Arrays are indexed `[y, x]`, and a negative index counts from the end, just as a negative frequency does.


# %%
def phases(image, u):
    # solution
    return np.angle(np.fft.fft2(image)[u[:, 1], u[:, 0]])
    # end


# %% check
y, x = np.mgrid[:64, :64]
wave = np.cos(TURN * (3 * x - 2 * y) / 64 + 0.7)
assert np.allclose(phases(wave, np.array([[3, -2]])), 0.7), "This wave's phase is 0.7. Is u1 your column?"
assert phases(sharp, u).shape == (18,), "Return one phase for each row of u."
print("Task 1 is right.")

# %% text
# ## Task 2: a distance between angles
#
# 359° is next to 1°. Return √Σe², where each e is the difference of two angles in radians, taken the short way around
# the circle.


# %%
def distance(a, b):
    # solution
    apart = (a - b) % TURN
    return np.linalg.norm(np.minimum(apart, TURN - apart))
    # end


# %% check
assert np.isclose(distance(np.array([0.1, 1.0]), np.array([TURN - 0.2, 1.4])), 0.5), "The two e are 0.3 and 0.4."
assert np.isclose(distance(np.array([9 * TURN]), np.array([0.0])), 0), "Whole turns must count for nothing."
print("Task 2 is right.")

# %% text
# ## Task 3: remove the blur
#
# The next cell prints what the blur has added to each phase, in degrees. Use what you see to write `blur_invariant`: a
# function of the phases that is the same for `sharp` and `blurred`.

# %%
print(np.round(np.degrees(phases(blurred, u) - phases(sharp, u))) % 360)


# %%
def blur_invariant(image, u):
    # solution
    return 2 * phases(image, u) % TURN
    # end


# %% check
assert distance(blur_invariant(sharp, u), blur_invariant(blurred, u)) < 0.01, "What makes 0° and 180° the same angle?"
assert distance(blur_invariant(sharp, u), cardcam.pbi(sharp)) < 0.01, "Use the smallest factor that works."
print(f"Task 3 is right. But a shift moves it by {distance(blur_invariant(sharp, u), blur_invariant(moved, u)):.1f}.")

# %% text
# ## Task 4: find the misprint
#
# To remove the shift as well, the paper's equation 13 combines the phases at u and at 2u as `as_printed` does. Run it.
# For scale, two unrelated sets of 18 angles are about 7.7 apart.


# %%
def as_printed(image, u):
    return 2 * (2 * phases(image, u) + phases(image, 2 * u)) % TURN


print(f"From sharp to blurred: {distance(as_printed(sharp, u), as_printed(blurred, u)):.2f}")
print(f"From sharp to moved:   {distance(as_printed(sharp, u), as_printed(moved, u)):.2f}")

# %% text
# It ignores the blur, but not the shift. Here is what a shift of one pixel adds to φ(u) and to φ(2u), in degrees.
# Compare the two rows, and then mend the formula.

# %%
for times in (1, 2):
    added = phases(np.roll(sharp, -1, axis=1), times * u[:8]) - phases(sharp, times * u[:8])
    print(np.round(np.degrees(added), 1) % 360)


# %%
def pbti(image, u):
    # solution
    return 2 * (2 * phases(image, u) - phases(image, 2 * u)) % TURN
    # end


# %% check
assert distance(pbti(sharp, u), pbti(moved, u)) < 0.01, "If φ(u) gains θ, φ(2u) gains 2θ. Make those cancel."
assert distance(pbti(sharp, u), cardcam.pbti(sharp)) < 0.01, "Change one sign of the printed formula, and no more."
print("Task 4 is right: this is cardcam.pbti.")

# %% text
# ## What the sign costs
#
# Ten cards are each blurred and shifted five times. Each formula then names the card whose angles are nearest.

# %%
rng = np.random.default_rng(0)
cards = [on_black(name) for name in cardcam.demo_names(pictures=True)]
smeared = [cardcam.convolve(card, cardcam.line_kernel(20, rng.uniform(0, 180))) for card in cards * 5]
shots = [np.roll(shot, rng.integers(-20, 21, 2), axis=(0, 1)) for shot in smeared]

for formula in (as_printed, pbti):
    known = [formula(card, u) for card in cards]
    seen = [formula(shot, u) for shot in shots]
    answers = np.array([np.argmin([distance(angles, each) for each in known]) for angles in seen])
    print(f"{formula.__name__}: {np.mean(answers == np.arange(50) % 10):.0%} right, where guessing gives 10%")

# %% text
# ## To think about
#
# 1. The paper reports good results. What does that tell you about the formula in its program?
# 2. Blur with `cardcam.shake_kernel(20)` instead. Why does the PBTI change?

# %% answer
# 1. It must have had the minus sign. The slip starts in equation 9: the bispectrum is F(u₁) F(u₂) F*(u₁ + u₂), and
#    without the conjugate the third phase is added where it should be subtracted.
# 2. A lopsided kernel has a complex transform, so it adds any angle to a phase, and doubling removes only 0° and 180°.
