"""Joins changes into accomplishments, and sorts those into a review's highlights and themes."""
