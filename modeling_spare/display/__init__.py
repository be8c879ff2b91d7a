"""Showing events and scores to people."""
