"""The Grafana dashboard's generator. `make dashboard` writes its JSON."""

from pathlib import Path

JSON_PATH = Path(__file__).resolve().with_name("kafkasim.json")
