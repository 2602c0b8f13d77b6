"""The game's pieces as SVG, drawn from a view. They are cardboard: the same in light and dark."""
