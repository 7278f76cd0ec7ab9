"""What each test of raw output does, in a regulator's words."""

RAW_METHODS = {
    "bit-frequency": "Checks that each bit of the word, high or low, is set half of the time.",
    "byte-frequency": "Checks that all 256 byte values are equally common, in the whole file and "
    "in each byte of the word.",
    "byte-pairs": "Checks that a byte says nothing about the next one.",
    "word-gaps": "Measures the waits between words whose lowest four bits are zero, and likewise "
    "for the highest four.",
    "hamming-weights": "Checks that the number of ones in a word says nothing about that number "
    "in the next few words.",
    "word-drift": "Cuts the file into 32 parts, and checks that the share of ones is the same in "
    "all of them.",
    "word-spread": "Repeats the tests of bytes, pairs, gaps and weights on each part of the file, "
    "and checks that the parts vary as much as chance makes them, and no more.",
    "word-swings": "Counts how often each bit is set, and how often it changes, in blocks of seven "
    "lengths. Checks that the counts vary as chance makes them, and that no block stands out.",
    "word-bit-pairs": "Checks that a bit says nothing about the other bits of its word and the "
    "next, or about the same bit of the next 1,024 words.",
    "word-duplicates": "Checks that equal words occur as often as chance makes them, and no more.",
    "word-prediction": "Tries to predict the lowest and highest bits in later parts of the file, "
    "in case the generator changes after the start.",
    "nist-frequency": "Checks that ones and zeros are equally common.",
    "nist-block-frequency": "Checks that ones and zeros are balanced within short blocks.",
    "nist-cumulative-sums": "Measures how far ones or zeros get ahead within each sequence, read "
    "forwards and backwards.",
    "nist-runs": "Checks that a bit differs from the one before it half of the time.",
    "nist-longest-run": "Compares the longest run of ones in each block with its exact "
    "distribution.",
    "nist-rank": "Arranges the bits in squares of 32 by 32, and counts the rows that can be made "
    "by adding other rows.",
    "nist-dft": "Looks for repeating features, by counting the peaks of the Fourier spectrum.",
    "nist-non-overlapping-template": "Counts how often a given short pattern of bits occurs. Each "
    "pattern is a test of its own.",
    "nist-overlapping-template": "Counts runs of ones of a given length in each block, and "
    "compares the counts with their exact distribution.",
    "nist-universal": "Measures how soon short blocks of bits come back, which shows whether the "
    "data could be compressed (Maurer).",
    "nist-approximate-entropy": "Checks that the bits before a bit do not help to guess it.",
    "nist-random-excursions": "Follows the running lead of ones over zeros, and counts how often "
    "it takes a given value between one tie and the next.",
    "nist-random-excursions-variant": "Follows the same lead, and counts how often it takes a "
    "given value in all.",
    "nist-serial": "Checks that all patterns of a given length are equally common.",
    "nist-linear-complexity": "Finds the shortest shift register that could produce each block, "
    "and compares the lengths with those of random blocks.",
    "nist-spread": "Scores each sequence by itself in each NIST test, and checks that the scores "
    "vary as chance makes them. This finds errors that cancel in the total.",
    "diehard-birthdays": "Sorts groups of 512 numbers, and counts the spacings that occur twice. "
    "Numbers that lie on a grid repeat too many.",
    "diehard-operm5": "Checks that five successive numbers fall in each of their 120 orders "
    "equally often.",
    "diehard-rank-32x32": "Counts how many of 32 successive numbers can be made by adding the "
    "others bit by bit.",
    "diehard-rank-6x8": "Counts how many of six bytes, one from each of six successive numbers, "
    "can be made by adding the others bit by bit.",
    "diehard-bitstream": "Counts the patterns of 20 bits that never occur in two million bits.",
    "diehard-count-ones-stream": "Turns each byte into a letter by its number of ones, and checks "
    "how often each word of five letters occurs.",
    "diehard-count-ones-byte": "Turns one byte of each number into a letter by its number of "
    "ones, and checks how often each word of five letters occurs.",
    "diehard-parking-lot": "Tries to park 12,000 cars at places given by the numbers, and counts "
    "those that hit no other.",
    "diehard-minimum-distance": "Scatters 8,000 points in a square, and measures the closest pair.",
    "diehard-3d-spheres": "Scatters 4,000 points in a cube, and measures the closest pair.",
    "diehard-squeeze": "Multiplies a large number by successive fractions from the data, and "
    "counts the steps until it reaches one.",
    "diehard-runs": "Compares the lengths of rising runs, and of falling runs, with those of "
    "random numbers.",
    "diehard-craps": "Plays craps with the numbers as dice, and checks the wins and the length "
    "of the games.",
    "diehard-spread": "Scores each part of the sample by itself in each Diehard test, and checks "
    "that the scores vary as chance makes them. This finds errors that cancel in the total.",
}
