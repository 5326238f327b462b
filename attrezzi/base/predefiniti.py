"""Le scelte che ogni script fa in testa. Qui ci sono quelle che valgono per un modulo importato da solo."""

from __future__ import annotations

MODELLO = "openai/gpt-4.1-mini"  # vale se MODEL manca ma c'è una chiave di OpenAI
DOMANDA = "Ho l'abbonamento trimestrale: posso portare mia sorella e quanto paga?"
NON_TROVATO = "Non trovato nei documenti della palestra: chiedi al personale della reception."
LUNGHEZZA_SCHEDA = 800  # in caratteri: un articolo più lungo viene diviso
SPAZIO_SCHEDE = 3000  # quanti caratteri di schede riceve il modello
