"""I modelli, e i ritocchi a CrewAI."""
