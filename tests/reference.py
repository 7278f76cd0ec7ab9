import json
from pathlib import Path

ROOT = Path(__file__).parents[1]
DATA = Path(__file__).with_name("data")
THEORY = json.loads((DATA / "theory.json").read_text())
