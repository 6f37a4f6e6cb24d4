"""Answers recorded from Kafka's own classes. The file says how they were obtained."""

import json
from pathlib import Path

VECTORS = json.loads((Path(__file__).parent / "kafka_vectors.json").read_text())
