"""The front end for torch.export's .pt2 files."""
