"""A lab's own files: its details, and a profile that passes small data."""

DETAILS = """reference = "R-17"
received = 2026-03-01
lab = { name = "Lab", accreditation = "Body no. 1234" }
client = { name = "Client" }
product = { name = "Product", version = "2" }
signatory = { name = "Signer" }
"""
PROFILE = """based_on = "gli-19"
checked_by = "the quality manager"
checked_on = 2026-02-01
required = []
minimum = { rounds = 1000, log_rounds = 100, raw_bits = 1000, values = 1000, hits_per_value = 1 }
"""


def set_up(folder):
    (folder / "lab.toml").write_text(DETAILS)
    (folder / "small.toml").write_text(PROFILE)
