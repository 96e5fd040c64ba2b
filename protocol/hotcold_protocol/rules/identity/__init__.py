"""Codes, ids and names."""
