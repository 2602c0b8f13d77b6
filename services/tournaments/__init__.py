"""Tournaments: the director, the entrants file, and the archive that anyone can check."""
