"""Encoders for training: from a checkpoint to ONNX, and from code to cached vectors."""
