"""Pinned downloads, unpacking, patches and local folders."""
