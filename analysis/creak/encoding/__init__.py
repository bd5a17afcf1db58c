"""Code as vectors: ONNX encoders, long-code strategies and the vector cache."""
