"""Pinned downloads, unpacking, patches and local folders."""

from orchestrator.sources.archive import Archive, unpack, unpacked_path

__all__ = ["Archive", "unpack", "unpacked_path"]
