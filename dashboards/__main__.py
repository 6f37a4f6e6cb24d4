from dashboards import JSON_PATH
from dashboards.dashboard import render

JSON_PATH.write_text(render(), encoding="utf-8")
print(f"Wrote {JSON_PATH}")
