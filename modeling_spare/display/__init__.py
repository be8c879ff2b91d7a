"""Showing events and scores to people."""

from .page import EventPage

__all__ = ["EventPage"]
