"""I comandi, e ciò che stampano."""
