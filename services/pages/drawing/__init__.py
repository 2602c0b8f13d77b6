"""The game's pieces as SVG, drawn from a view. They look the same in light and dark mode."""
