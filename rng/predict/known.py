"""The default generators of languages, the calls that use them, and what to use instead."""

from typing import NamedTuple


class KnownGenerator(NamedTuple):
    name: str
    call: str
    """With {} for the size of the range."""
    shuffle: str
    instead: str

    def in_words(self, size: int, shuffled: bool) -> str:
        """A very wide range stands for floats or whole words, which come from other calls."""
        call = f", as in {self.shuffle if shuffled else self.call.format(size)}"
        return f"The generator is {self.name}{'' if size >> 31 else call}. Use {self.instead}."


_OF_THE_SYSTEM = "the operating system's generator"
JAVA = KnownGenerator("java.util.Random", "nextInt({})", "Collections.shuffle", "SecureRandom")
JAVA_DOUBLE = JAVA._replace(call="(int) (Math.random() * {})", shuffle="a shuffle by Math.random()")
SPLITTABLE = KnownGenerator(
    "java.util.SplittableRandom", "nextInt({})", "a shuffle by nextInt", "SecureRandom"
)
DRAND48 = KnownGenerator(
    "drand48 or java.util.Random, which share their constants",
    "Perl's int(rand({0})), or Java's nextFloat()",
    "Perl's List::Util::shuffle",
    _OF_THE_SYSTEM,
)
JAVA_OR_DRAND48 = DRAND48._replace(
    call="Java's nextInt({0}), or Perl's int(rand({0}))",
    instead=f"{_OF_THE_SYSTEM}, such as Java's SecureRandom",
)
GLIBC = KnownGenerator("the GNU C library's rand()", "rand() % {}", "random_shuffle", "getrandom()")
MSVC = KnownGenerator("Microsoft C's rand()", "rand() % {}", "random_shuffle", "BCryptGenRandom")
ANSI_C = GLIBC._replace(name="the C standard's sample rand()", instead=_OF_THE_SYSTEM)
RECIPES = KnownGenerator(
    "the quick generator of Numerical Recipes", "a value scaled to {}", "a shuffle", _OF_THE_SYSTEM
)
MINSTD = KnownGenerator(
    "minstd",
    "C++'s default_random_engine with uniform_int_distribution",
    "C++'s std::shuffle with default_random_engine",
    _OF_THE_SYSTEM,
)
DOT_NET = KnownGenerator(
    ".NET's System.Random", "Next({})", "a shuffle by Next", "RandomNumberGenerator"
)
GO = KnownGenerator("Go's math/rand", "rand.Intn({})", "rand.Shuffle", "crypto/rand")
PCG = KnownGenerator(
    "PCG64",
    "NumPy's default_rng().integers({})",
    "NumPy's default_rng().shuffle",
    "secrets.SystemRandom",
)
V8 = KnownGenerator(
    "xorshift128+ of Node and Chrome",
    "Math.floor(Math.random() * {})",
    "a shuffle by Math.random()",
    "crypto.randomInt",
)
TWISTER = KnownGenerator(
    "the Mersenne Twister MT19937",
    "Python's int(random() * {0}), or C++'s mt19937 with uniform_int_distribution",
    "C++'s std::shuffle with mt19937",
    f"{_OF_THE_SYSTEM}, such as Python's secrets",
)
TWISTER_64 = TWISTER._replace(
    name="the Mersenne Twister MT19937-64",
    call="C++'s mt19937_64 with uniform_int_distribution",
    shuffle="C++'s std::shuffle with mt19937_64",
    instead=_OF_THE_SYSTEM,
)
TWISTER_REMAINDER = TWISTER._replace(
    call="PHP's mt_rand, or C++'s mt19937() % {0}",
    shuffle="PHP's shuffle",
    instead=f"{_OF_THE_SYSTEM}, such as PHP's random_int",
)
TWISTER_MASKED = TWISTER._replace(
    call="NumPy's random.randint({0}), or Ruby's rand({0})",
    shuffle="NumPy's random.shuffle, or Ruby's shuffle",
    instead=f"{_OF_THE_SYSTEM}, such as Python's secrets or Ruby's SecureRandom",
)
PYTHON = TWISTER._replace(
    call="Python's random.randrange({}) or randint",
    shuffle="Python's random.shuffle or random.sample",
    instead="secrets.SystemRandom",
)
PYTHON_DOUBLE = PYTHON._replace(call="Python's int(random() * {})", shuffle="a shuffle by random()")
