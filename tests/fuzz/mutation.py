"""Damage of the kinds that find bugs in binary readers."""

_EDGES = (
    0,
    1,
    2,
    3,
    4,
    8,
    0x7F,
    0x80,
    0xFF,
    0x7FFF,
    0xFFFF,
    0x7FFFFFFF,
    0xFFFFFFFF,
    2**63,
    2**64 - 1,
)


def mutate(data, rng):
    copy = bytearray(data)
    # Padding is most of a small binary, and changing it finds nothing.
    busy = [offset for offset in rng.sample(range(len(data)), min(len(data), 400)) if data[offset]]
    for _ in range(rng.choice((1, 1, 2, 4, 8))):
        at = max(0, rng.choice(busy or [0]) + rng.randrange(-8, 8))
        kind, width = rng.randrange(10), rng.choice((1, 2, 4, 8))
        if kind < 4:
            at -= at % width
            value = rng.choice((*_EDGES, len(data), rng.randrange(len(data) + 1)))
            copy[at : at + width] = (value % 256**width).to_bytes(width, "little")
        elif kind < 7:
            copy[at : at + 1] = rng.randbytes(1)
        elif kind == 7:
            source = rng.choice(busy or [0])
            copy[at : at + 2 * width] = data[source : source + 2 * width]
        elif kind == 8:
            copy[at : at + rng.choice((0, width))] = rng.randbytes(rng.choice((0, width)))
        elif rng.random() < 0.5:
            del copy[at:]
    return bytes(copy)
