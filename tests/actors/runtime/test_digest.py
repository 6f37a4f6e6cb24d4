from kafkasim_actors.kernel.bus import LARGE_FRAME, Bus


def digest(frame, repeatable):
    bus = Bus(1)
    bus.repeatable = repeatable
    bus.unhashed += 0, b"a>b"
    bus.hash_large(frame)
    assert not bus.unhashed
    return bus.digest.hexdigest()


def test_a_digest_covers_every_byte_until_a_real_client_joins():
    one, other = (bytes(LARGE_FRAME) + end for end in (b"a", b"b"))
    assert digest(one, repeatable=True) != digest(other, repeatable=True)
    assert digest(one, repeatable=False) == digest(other, repeatable=False)
