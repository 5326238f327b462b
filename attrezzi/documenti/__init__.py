"""Dai file alle schede."""
