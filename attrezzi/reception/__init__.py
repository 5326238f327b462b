"""Dalla domanda alla risposta controllata."""
