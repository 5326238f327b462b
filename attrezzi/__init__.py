"""Gli attrezzi dei due script. Vedi docs/architecture.md."""
