"""The front end for .onnx files."""
