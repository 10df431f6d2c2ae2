import numpy as np

from cardcam.invariants.subspace import learn_subspace


def classes_hidden_by_noise():
    """The classes differ along a quiet direction, mixed with a loud one that says nothing, in wild units."""
    rng = np.random.default_rng(0)
    copies = rng.normal(size=(5, 200, 3)) * [0.05, 10, 1]
    copies[..., 0] += np.arange(5)[:, None]
    return copies @ rng.normal(size=(3, 3)) * [1e-9, 1, 1e4] + [0, 500, 0]


def test_the_first_axis_is_the_one_that_separates():
    copies = classes_hidden_by_noise()
    means = learn_subspace(copies).project(copies).mean(axis=1)
    np.testing.assert_allclose(np.abs(np.diff(means[:, 0])), 1 / 0.05, rtol=0.1)
    assert np.abs(means[:, 1:]).max() < 0.5


def test_copies_scatter_by_one_along_every_axis():
    copies = classes_hidden_by_noise()
    projected = learn_subspace(copies).project(copies)
    within = (projected - projected.mean(axis=1, keepdims=True)).reshape(-1, 3)
    np.testing.assert_allclose(np.cov(within.T), np.eye(3), atol=0.01)


def test_one_class_of_identical_copies_stays_finite():
    assert np.isfinite(learn_subspace(np.ones((1, 4, 6))).project(np.zeros(6))).all()


def test_fewer_copies_than_features_do_not_make_a_fresh_copy_look_far():
    copies = np.random.default_rng(0).normal(size=(2, 11, 100))
    assert np.linalg.norm(learn_subspace(copies[:, 1:]).project(copies[0, 0])) < 2 * np.sqrt(100)
