"""Changes to honest 32-bit words that leave the totals over a whole file looking right."""

import numpy as np

from rng.arrays import Array
from rng.stream import open_stream

_TOP = np.uint32(1 << 31)


def _in_turn(words: Array, length: int) -> Array:
    """0 for the words of the first part of this length, 1 for those of the second, and so on."""
    return (np.arange(len(words)) // length % 2).astype(np.uint32)


def _copy_bits(target: Array, source: Array, mask: int | np.uint32) -> None:
    target ^= (target ^ source) & mask


def swinging_runs(words: Array) -> Array:
    """In every tenth word, bits 11 and 12 are equal, and then unequal, by turns of 10**6 bits."""
    _copy_bits(words[::10], (words >> 1 ^ _in_turn(words, 31_250) << 11)[::10], 1 << 11)
    return words


def swinging_byte(words: Array) -> Array:
    """The top byte is never 0x17 but 0x71 in its place, and then the other way round, in turn."""
    top, later = words >> 24, _in_turn(words, 20_000)
    words[top == np.where(later, 0x17, 0x71)] ^= 0x66 << 24
    return words


def swinging_order(words: Array) -> Array:
    """One pair of words in 20 is made to rise, and then to fall, in turn."""
    pairs = words[: len(words) // 40 * 40].reshape(-1, 40)[:, :2]
    falling = _in_turn(pairs, 2500).astype(bool)
    pairs.sort(axis=1)
    pairs[falling] = pairs[falling, ::-1]
    return words


def swinging_bit(words: Array) -> Array:
    """In every tenth word bit 12 is clear, and then set, by turns of 3,000 words."""
    _copy_bits(words[::10], _in_turn(words, 3000)[::10] << 12, 1 << 12)
    return words


def balanced_top_bit(words: Array) -> Array:
    """The top bit is set in exactly half of every 4,096 words."""
    blocks = words[: len(words) // 4096 * 4096].reshape(-1, 4096)
    # The other bits, once scrambled, choose which half.
    high = ((blocks << 1) * np.uint32(0x9E3779B1)).argsort(axis=1) % 2 == 0
    _copy_bits(blocks, high * _TOP, _TOP)
    return words


def brief_lean(words: Array) -> Array:
    """For 2,000 words in the middle, every second one has its top bit clear."""
    words[len(words) // 2 :][:2000:2] &= ~_TOP
    return words


def distant_echo(words: Array) -> Array:
    """One word in 21 takes its top bit from the word 500 places before."""
    _copy_bits(words[500::21], words[:-500:21], _TOP)
    return words


def tied_bits(words: Array) -> Array:
    """In one word in 21, the top bit is a copy of bit 7."""
    _copy_bits(words[::21], words[::21] << 24, _TOP)
    return words


def never_twice(words: Array) -> Array:
    """No word comes twice, as when a generator's whole state is one word."""
    order = words.argsort()
    words[order[1:][np.diff(words[order]) == 0]] ^= 0x5555
    return words


def twister_later(words: Array) -> Array:
    """The second half is from the Mersenne Twister."""
    later = words[len(words) // 2 :]
    later[:] = open_stream("mt19937", str(words[0]), "file", 0).read(later.nbytes).view(np.uint32)
    return words


def truncated_lcg(words: Array) -> Array:
    """The upper half of a 64-bit congruential generator, which the first word seeds."""
    factors = np.full(len(words), 0xD1342543DE82EF95, np.uint64)
    factors[0] = 2 * int(words[0]) + 1
    return np.asarray(factors.cumprod() >> 32, np.uint32)


def parity_bit(words: Array) -> Array:
    """Bit 13 is the sum of bit 9 from three words before, and bit 20 from seven words before."""
    _copy_bits(words[7:], words[4:-3] << 4 ^ words[:-7] >> 7, 1 << 13)
    return words


def returning_half(words: Array) -> Array:
    """One word in 2,003 takes its upper 16 bits from the word 3,000 places before."""
    _copy_bits(words[3000::2003], words[:-3000:2003], 0xFFFF << 16)
    return words


def linked_majorities(words: Array) -> Array:
    """Of every seven blocks of eight words, the third is inverted where that makes an even number
    of the first three hold more ones than zeros."""
    blocks = words[: len(words) // 56 * 56].reshape(-1, 7, 8)[:, :3]
    ones = np.unpackbits(blocks.view(np.uint8), axis=2).sum(axis=2)
    blocks[(ones > 128).sum(axis=1) % 2 == 1, 2] ^= 0xFFFFFFFF
    return words


def linked_residues(words: Array) -> Array:
    """One word in 31 is lowered until it and two earlier words add up to a multiple of 3."""
    words[3::31] -= (words[3::31] % 3 + words[2:-1:31] % 3 + words[:-3:31] % 3) % 3
    return words
