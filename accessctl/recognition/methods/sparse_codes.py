"""The two l1 problems of SRC, solved for a batch of probes at once by ADMM.

General solvers take one probe at a time, and for the extended problem need the identity matrix written
out. Here the dictionary is factored once, and an iteration is two matrix products for the whole batch.
Atoms and probes are rows of unit length. The number of iterations is fixed, so that a probe's result does
not depend on its batch; more of them refine the codes but hardly change who is named.
"""

import numpy as np

from accessctl.recognition.features.pixels import Floats

_RELAXATION = 1.7
_TINY = np.float32(1e-12)


class SparseCoder:
    """Minimizes |x|_1 subject to |xA - y|_2 <= tolerance.

    The part of y that lies outside the span of A is ignored, so that a solution always exists.
    """

    def __init__(self, atoms: Floats, tolerance: float, iterations: int = 150) -> None:
        mixes, lengths, axes = np.linalg.svd(atoms, full_matrices=False)
        spanned = lengths > 1e-5 * lengths.max(initial=0)
        self._mixes, self._lengths, self._axes = mixes[:, spanned], lengths[spanned], axes[spanned]
        self._tolerance, self._iterations = tolerance, iterations

    def solve(self, probes: Floats) -> tuple[Floats, Floats]:
        """The codes x, and the probes that they are meant to explain."""
        targets = probes @ self._axes.T
        threshold = np.float32(0.06)
        state = np.zeros((len(probes), len(self._mixes)), np.float32)
        multipliers = np.zeros((len(probes), 1), np.float32)
        for _ in range(self._iterations):  # In the Douglas-Rachford form: shrink, reflect, project.
            excess = state.clip(-threshold, threshold)
            reflected = state - 2 * excess
            misses = (reflected @ self._mixes) * self._lengths - targets
            multipliers = self._refine(multipliers, misses)
            pull = multipliers * self._lengths * misses / (1 + multipliers * self._lengths**2)
            excess += pull @ self._mixes.T
            state -= np.float32(_RELAXATION) * excess
        return state - state.clip(-threshold, threshold), probes

    def _refine(self, multipliers: Floats, misses: Floats) -> Floats:
        """Newton steps toward the Lagrange multiplier that leaves a miss of exactly the tolerance."""
        for _ in range(2):
            damping = 1 / (1 + multipliers * self._lengths**2)
            squares = np.square(misses * damping)
            total = squares.sum(axis=1, keepdims=True)
            slope = (squares * damping) @ self._lengths[:, None] ** 2
            step = (np.sqrt(total) / self._tolerance - 1) * total / (slope + _TINY)
            multipliers = np.maximum(multipliers + step, 0)
        return multipliers


class RobustSparseCoder:
    """Minimizes |x|_1 + |e|_1 subject to |xA + e - y|_2 <= tolerance: the extended problem."""

    def __init__(self, atoms: Floats, tolerance: float, iterations: int | None = None) -> None:
        self._atoms, self._tolerance = atoms, tolerance
        # The more pixels there are to each atom, the better the problem is conditioned.
        self._iterations = iterations or (25 if atoms.shape[1] > 8 * len(atoms) else 80)
        # The penalties set only the speed of convergence. A pixel is about 1 / sqrt(dims) in size.
        self._penalty = np.float32(4 * np.sqrt(atoms.shape[1]))
        self._balance = np.float32(0.07)
        gram = (atoms @ atoms.T).astype(np.float64)
        self._inverse = np.linalg.inv(gram + self._balance * np.eye(len(atoms))).astype(np.float32)

    def solve(self, probes: Floats) -> tuple[Floats, Floats]:
        """The codes x, and the probes without their errors, y - e."""
        threshold = 1 / (self._penalty * self._balance)
        codes = np.zeros((len(probes), len(self._atoms)), np.float32)
        code_duals = np.zeros_like(codes)
        fits, duals, errors = probes, np.zeros_like(probes), np.zeros_like(probes)
        noise = np.zeros((len(probes), 1), np.float32)  # The largest miss that the tolerance absorbs.
        for _ in range(self._iterations):
            dense = ((fits + duals) @ self._atoms.T + self._balance * (codes - code_duals)) @ self._inverse

            state = codes + _RELAXATION * (dense - codes) + code_duals
            code_duals = state.clip(-threshold, threshold)
            codes = state - code_duals

            estimates = (_RELAXATION * dense) @ self._atoms + (1 - _RELAXATION) * fits - duals
            errors = probes - estimates
            limit = noise + 1 / self._penalty
            small = np.minimum(np.maximum(errors, -limit), limit)
            errors -= small
            duals = small / (self._penalty * limit)
            fits = estimates + duals
            length = np.sqrt(np.einsum("nd,nd->n", small, small))[:, None]
            noise = np.minimum(self._tolerance * limit / (length + _TINY), 1)
        return codes, probes - errors
