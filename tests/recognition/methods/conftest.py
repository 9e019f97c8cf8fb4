from types import SimpleNamespace

import numpy as np
import pytest

from tests.faces import PEOPLE, photo


@pytest.fixture(scope="session")
def orl():
    """Six people, with five faces of each in the gallery and three as probes."""

    def faces(numbers):
        return np.array([photo(person, number)[..., 0] for person in PEOPLE[:6] for number in numbers])

    return SimpleNamespace(
        gallery=faces(range(1, 6)),
        labels=np.repeat(np.arange(6), 5),
        probes=faces(range(6, 9)),
        truth=np.repeat(np.arange(6), 3),
    )
