"""The jobs. Each cuts its work into blocks, merges their tallies and judges the result."""
