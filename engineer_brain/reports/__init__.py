"""Renders records as text for people."""
