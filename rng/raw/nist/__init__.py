"""The 15 tests of NIST SP 800-22, revision 1a. Section numbers refer to it."""
