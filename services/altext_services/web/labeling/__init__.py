"""Dealing out queries, and saving labels."""
