"""Testo, file, impostazioni e terminale."""
