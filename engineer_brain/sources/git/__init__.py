"""Reads the repositories of a workspace through git plumbing, without writing to them."""
