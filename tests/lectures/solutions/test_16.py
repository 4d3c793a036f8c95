import numpy as np
import pytest
from sklearn.datasets import load_diabetes
from sklearn.linear_model import LassoCV
from sklearn.preprocessing import scale

from fslib.exercises import Lesson
from fslib.filters import score

EXERCISES = Lesson(16).exercises


def test_shapley_values():
    def gloves(subset):  # one left glove and two right ones: a textbook game
        return float(0 in subset and len(subset) > 1)

    assert EXERCISES["shapley_values"].solution(gloves, 3) == pytest.approx([2 / 3, 1 / 6, 1 / 6])


def test_hsic_of_kernels():
    exercise = EXERCISES["hsic_of_kernels"]
    found = exercise.solution(*exercise.inputs(np.random.default_rng(0))[0])
    assert found == pytest.approx((6 + 2 * np.exp(-4) - 8 * np.exp(-1)) / 64)
    assert found == pytest.approx(score([[-1], [0], [0], [1]], [1, -1, -1, 1], "hsic")[0])


def test_q_on_paper():
    allowed = [q for q in range(4000) if q**2 / ((2 * 0.9 - 1) * 4000) <= 2 + 1e-9]
    assert EXERCISES["q_on_paper"].answer == max(allowed)


def test_selection_shares():
    def by_largest_target(X, y):
        return [y.max()]

    orders = np.array([[0, 1, 2, 3, 4], [3, 0, 1, 2, 4]])  # the fifth example is left out
    solution = EXERCISES["selection_shares"].solution
    shares = solution(by_largest_target, np.eye(5), np.arange(5), orders)
    assert shares == pytest.approx([0, 0.25, 0.25, 0.5, 0])


def test_knockoff_filter():
    W, solution = np.array([5, -4, 3, 2, 9, 8, 7, 6, -1, 0]), EXERCISES["knockoff_filter"].solution
    assert solution(W, 0.1).tolist() == []
    assert solution(W, 0.2).tolist() == [0, 4, 5, 6, 7]
    assert solution(W, 0.3).tolist() == [0, 2, 3, 4, 5, 6, 7]


def test_trust_study():
    X, y = load_diabetes(return_X_y=True)
    X = np.c_[scale(X), np.random.default_rng(0).normal(size=(442, 200))]
    found = EXERCISES["trust_study"].solution()
    assert found["lasso_probes"] == np.count_nonzero(LassoCV(cv=5).fit(X[:300], y[:300]).coef_[10:])
    assert found["stable_probes"] <= 1 < found["stable_real"]  # the probes are planted noise
    assert found["knockoffs_kept"] == 0
