"""A whole game: its log, the table that the log adds up to, and what may be recorded next."""
