"""Who sees what: a table as a seat or a spectator may see it, with its pieces in words."""
