"""The one-click lessons. Tests hold each to what it claims."""

from dataclasses import dataclass

from cardcam.teaching.lab.conditions import Conditions
from cardcam.teaching.lab.scenes import BIRDS, SYMMETRIC


@dataclass(frozen=True)
class Lesson:
    button: str
    title: str
    text: str
    question: str
    answer: str
    topic: str
    """The tab that it opens."""
    conditions: Conditions
    knob: str = "defocus"
    """The slider that the distances are plotted along."""
    frequency: tuple[int, int] = (1, 0)
    card: str = "Alba"
    deck: tuple[str, ...] = BIRDS
    partner: str = "Hugo"
    learned: str = "ami-lda"


LESSONS = (
    Lesson(
        "Phase",
        "Phase carries the picture",
        "A picture is a sum of waves. Each has a magnitude, which says how strong it is, and a phase, which says "
        "where its crests lie. Here two cards have traded phases.",
        "Which bird does each mixture show, and what does that say about where a shape is kept?",
        "The one that gave its phases. An edge appears where the crests of many waves line up, and the phases alone "
        "decide where that is.",
        "Swap",
        Conditions(),
    ),
    Lesson(
        "Blur",
        "Why doubling removes blur",
        "A symmetric blur multiplies each wave by a real number, so it leaves the phase alone or flips it by 180°. "
        "Dots mark the flipped waves. Drag Motion and watch them spread, while the dials hold still.",
        "The two φ(u) in the table are half a turn apart. Why do the two 2φ(u) agree?",
        "Twice 180° is a whole turn, which is no turn at all. Now try Shake: a lopsided blur can add any angle, and "
        "doubling does not remove that.",
        "Phases",
        Conditions(motion=30),
        knob="motion",
        frequency=(5, -1),
    ),
    Lesson(
        "Shift",
        "Why the bispectrum removes shift",
        "Moving the card slides every wave, so even the doubled phase changes. A wave of twice the frequency slides "
        "through twice the angle. Drag Shift and compare the rows of the table.",
        "A shift adds θ to φ(u). What does it add to φ(2u), and to 2φ(u) − φ(2u)?",
        "2θ, and nothing: 2θ − 2θ = 0. That difference is a phase of the bispectrum. Doubled, it ignores blur as well, "
        "and that is the PBTI.",
        "Phases",
        Conditions(shift=15),
        knob="shift",
    ),
    Lesson(
        "Limits",
        "Every distance gives way somewhere",
        "Each plot shows the distance to the right card and to the nearest wrong one, as a slider grows. Where the "
        "lines cross, the answer is wrong. Here the card slides out of its outline; then try other sliders.",
        "Which sliders defeat the PBTIs soonest, and how does cardcam get around them?",
        "Rotation and Scale move each wave to another frequency. Clear “Hold the outline still”, and the card is "
        "found and flattened first, which undoes both.",
        "Distances",
        Conditions(shift=18),
        knob="shift",
    ),
    Lesson(
        "Symmetry",
        "Why a symmetric card defeats it",
        "This queen looks the same after a half turn, as most of an ordinary deck does. Her phases are all 0° or 180°, "
        "so most of her dials point straight up. So do her nine rivals', and mere flaws decide which is nearest.",
        "Why can no invariant to every symmetric blur tell two such cards apart?",
        "A symmetric card could itself be a blur, of a single point of light, so the invariant must ignore it. The "
        "next lesson shows the way out.",
        "Phases",
        Conditions(defocus=8),
        card="QS",
        deck=SYMMETRIC,
        partner="8D",
    ),
    Lesson(
        "Tiles",
        "Why tiles see what the whole card cannot",
        "The whole queen's needles point straight up, but for a few flaws, and so chance decides the upper ranking. "
        "A half turn does change her parts, so their needles spread, and much as they do on her snapshot.",
        "One tile's needles still point straight up. Which, and why?",
        "The middle one: a half turn maps it onto itself. Now raise Defocus: blur carries light across a tile's "
        "border, so invariance gives way. From there on, cardcam estimates the blur: see the Recognizer tab.",
        "Tiles",
        Conditions(defocus=3),
        card="QS",
        deck=SYMMETRIC,
        partner="8D",
    ),
    Lesson(
        "Moments",
        "Moments, their invariants, and LDA",
        "A moment adds up the light, each pixel weighted by its place. Some mixtures of moments ignore blur (MOMIs), "
        "and others turn and size (AMIs). None ignores everything, so linear discriminant analysis (LDA) learns from "
        "degraded copies which mixture parts the cards best.",
        "Principal component analysis (PCA) takes the line of most spread. Why does that part the two cards so badly?",
        "Most of that spread is damage. LDA discounts what varies within one card. The live ranking uses an LDA too, "
        "of the tiles' PBTIs, pattern and color.",
        "Moments",
        Conditions(rotation=30, scale=70),
        knob="scale",
    ),
    Lesson(
        "LDA",
        "What learning from degraded copies adds",
        "Now ten cards and all eight AMIs, with a dot for each blurred, noisy or unevenly lit copy. Left, on PCA's "
        "axes, the damage moves a dot more than the choice of card does. Right, LDA has found the mixtures that the "
        "damage moves least.",
        "Drag Defocus. Will the ring stay with its own cloud under any amount of it?",
        "No: only for about as much as the copies had. An invariant is proved for every blur of its kind; learning "
        "covers what it was shown.",
        "Learning",
        Conditions(defocus=5),
    ),
)
