"""What an operator runs: the web server, backups and the doctor."""
