"""What `littletown play` does once the game is dealt."""
