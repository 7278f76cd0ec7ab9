"""Stands in for a vendor's generator: it prints spins of a wheel until it is stopped."""

import secrets

while True:
    print(secrets.randbelow(37))
