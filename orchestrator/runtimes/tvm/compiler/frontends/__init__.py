"""One folder for each file format. Each only maps that format's nodes to `ops`."""
