"""Backfills: runs of a range of past ticks."""
