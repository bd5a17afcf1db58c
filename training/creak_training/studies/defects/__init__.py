"""The defect study: code encoders against metrics, on chronological splits of PROMISE."""
