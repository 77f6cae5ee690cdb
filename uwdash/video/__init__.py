"""Decoding, previews and overlays."""
