"""Java analysis: syntax, metrics, scores and findings."""

import os

# Each library reads its variable once, on import. Every entry point imports this package first,
# and child processes inherit the values.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
