"""Streaming active learning for text."""
