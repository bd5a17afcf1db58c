"""Write fitted heads as an ONNX bundle with a model card."""
