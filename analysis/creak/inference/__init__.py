"""The bundle format, and scoring with its ONNX models."""
