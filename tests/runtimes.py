"""Outcomes from the default generators of real runtimes. Each program prints `count` draws."""

import shutil
import subprocess
import sys
from typing import NamedTuple

import numpy as np
import pytest

from rng.shape import Shape

WHEEL, DIE, DECK = Shape(37), Shape(6), Shape(52, 52, 1)


class Source(NamedTuple):
    language: str
    shape: Shape
    setup: str
    draw: str
    """An expression for one value, or a statement that shuffles `deck`."""


_NODE_SHUFFLE = """for (let i = 51; i > 0; i--) {
    const j = Math.floor(Math.random() * (i + 1)); [deck[i], deck[j]] = [deck[j], deck[i]]; }"""
_UNIFORM = "std::uniform_int_distribution<int>(0, 36)(g)"
# SEED is replaced by a number.
SOURCES = {
    "java nextInt(37)": Source("java", WHEEL, "var g = new Random(SEEDL);", "g.nextInt(37)"),
    "java nextInt(6)": Source("java", DIE, "var g = new Random(SEEDL);", "g.nextInt(6)"),
    "java Math.random": Source("java", WHEEL, "", "(int) (Math.random() * 37)"),
    "java shuffle": Source(
        "java", DECK, "var g = new Random(SEEDL);", "Collections.shuffle(deck, g);"
    ),
    "java SplittableRandom": Source(
        "java", WHEEL, "var g = new SplittableRandom(SEEDL);", "g.nextInt(37)"
    ),
    "perl rand": Source("perl", WHEEL, "srand(SEED);", "int(rand(37))"),
    "c rand": Source("c++", WHEEL, "srand(SEED);", "rand() % 37"),
    "c++ mt19937": Source("c++", WHEEL, "std::mt19937 g(SEED);", _UNIFORM),
    "c++ mt19937 remainder": Source("c++", WHEEL, "std::mt19937 g(SEED);", "g() % 37"),
    "c++ default": Source("c++", WHEEL, "std::default_random_engine g(SEED);", _UNIFORM),
    "c++ shuffle": Source(
        "c++", DECK, "std::mt19937 g(SEED);", "std::shuffle(deck.begin(), deck.end(), g);"
    ),
    "node floor": Source("node", WHEEL, "", "Math.floor(Math.random() * 37)"),
    "node shuffle": Source("node", DECK, "", _NODE_SHUFFLE),
    "php mt_rand": Source("php", WHEEL, "mt_srand(SEED);", "mt_rand(0, 36)"),
    "php shuffle": Source("php", DECK, "mt_srand(SEED);", "shuffle($deck);"),
    "python random": Source("python", WHEEL, "random.seed(SEED)", "int(random.random() * 37)"),
    "python randint": Source("python", WHEEL, "random.seed(SEED)", "random.randint(0, 36)"),
    "python dice": Source("python", DIE, "random.seed(SEED)", "random.randint(1, 6) - 1"),
    "python shuffle": Source("python", DECK, "random.seed(SEED)", "random.shuffle(deck)"),
    "numpy randint": Source(
        "python", WHEEL, "import numpy; numpy.random.seed(SEED)", "numpy.random.randint(37)"
    ),
    "ruby rand": Source("ruby", WHEEL, "srand(SEED)", "rand(37)"),
}

# By language: the program, the file, its frame, and how it prints a value and a shuffle.
_LANGUAGES = {
    "java": (
        "java",
        "Main.java",
        "import java.util.*; class Main { public static void main(String[] a) { SETUP "
        "var out = new StringBuilder(); for (int n = 0; n < COUNT; n++) { BODY } "
        "System.out.print(out); } }",
        "out.append(DRAW).append(' ');",
        "var deck = new ArrayList<Integer>(); for (int i = 0; i < 52; i++) deck.add(i); DRAW "
        "for (int card : deck) out.append(card).append(' ');",
    ),
    "c++": (
        "g++",
        "main.cpp",
        "#include <algorithm>\n#include <cstdio>\n#include <numeric>\n#include <random>\n"
        "int main() { SETUP for (int n = 0; n < COUNT; n++) { BODY } }",
        'printf("%d ", (int) (DRAW));',
        "std::vector<int> deck(52); std::iota(deck.begin(), deck.end(), 0); DRAW "
        'for (int card : deck) printf("%d ", card);',
    ),
    "node": (
        "node",
        "main.js",
        "SETUP const out = []; for (let n = 0; n < COUNT; n++) { BODY } console.log(out.join(' '))",
        "out.push(DRAW);",
        "const deck = [...Array(52).keys()]; DRAW out.push(...deck);",
    ),
    "php": (
        "php",
        "main.php",
        "<?php SETUP ob_start(); for ($n = 0; $n < COUNT; $n++) { BODY }",
        "echo DRAW, ' ';",
        "$deck = range(0, 51); DRAW echo implode(' ', $deck), ' ';",
    ),
    "perl": ("perl", "main.pl", "SETUP for (1..COUNT) { BODY }", "print DRAW, ' ';", ""),
    "ruby": ("ruby", "main.rb", "SETUP\nCOUNT.times { BODY }", "print DRAW, ' '", ""),
    "python": (
        sys.executable,
        "main.py",
        "import random\nSETUP\nout = []\nfor _ in range(COUNT): BODY\nprint(*out)",
        "out.append(DRAW)",
        "deck = list(range(52)); DRAW; out += deck",
    ),
}


def draws_from(name, count, seed, folder):
    source = SOURCES[name]
    program, file, frame, one_value, shuffle = _LANGUAGES[source.language]
    if not shutil.which(program):
        pytest.skip(f"{program} is not installed")
    code = frame.replace("BODY", shuffle if source.shape == DECK else one_value)
    for old, new in (
        ("DRAW", source.draw),
        ("SETUP", source.setup),
        ("COUNT", count),
        ("SEED", seed),
    ):
        code = code.replace(old, str(new))
    (folder / file).write_text(code)
    command = [program, *([f"--random_seed={seed % 2**31}"] if program == "node" else []), file]
    if program == "g++":
        subprocess.run([program, "-O1", file, "-o", "main"], cwd=folder, check=True)
        command = [folder / "main"]
    printed = subprocess.check_output(command, cwd=folder)
    return np.array(printed.split(), np.uint8).reshape(count, -1)
