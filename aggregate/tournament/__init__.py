"""The rules of a tournament: its state, who sits where, and what may be recorded."""
