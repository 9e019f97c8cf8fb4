import numpy as np

from accessctl.training.perceptron import fit_perceptron


def points(seed):
    """Far from the origin and on unlike scales, as the real inputs are."""
    return np.random.default_rng(seed).normal([50, -3], [10, 0.1], (20_000, 2)).astype(np.float32)


def test_a_regression_takes_inputs_as_they_come():
    def distance(inputs):
        return np.abs((inputs - [50, -3]) / [10, 0.1])

    network = fit_perceptron(points(0), distance(points(0)), points(0).std(axis=0), 32, 20, 0.001)
    assert np.abs(network(points(1)) - distance(points(1))).mean() < 0.1


def test_yes_or_no_answers_give_log_odds():
    def is_high(inputs):
        return inputs > [50, -3]

    network = fit_perceptron(points(0), is_high(points(0)), points(0).std(axis=0), 32, 20, 0.001)
    assert np.mean((network(points(1)) > 0) == is_high(points(1))) > 0.97
