"""Notifiers: what to tell (incidents.py), in which words (formats.py), and where (receiver.py)."""
