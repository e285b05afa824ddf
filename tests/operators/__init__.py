"""Each ONNX operator beside ONNX Runtime, and ONNX's own node tests. They need no runtime build."""
