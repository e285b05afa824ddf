"""Whatever the bytes, a reader returns or raises InputError. tests/fuzz does this for longer."""

import random

import pytest

from orchestrator.errors import InputError
from tests.fuzz.mutation import mutate
from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_damage_is_read_or_refused(name):
    target, rng = TARGETS[name], random.Random(name)
    seeds, refused = target.seeds(), 0
    for sound in seeds:
        target.read(sound)
    cut_short = [seeds[0][:size] for size in range(0, len(seeds[0]), len(seeds[0]) // 20)]
    for data in (*cut_short, *(mutate(rng.choice(seeds), rng) for _ in range(150))):
        try:
            target.read(data)
        except InputError as error:
            assert error.message
            refused += 1
    assert refused >= 10
