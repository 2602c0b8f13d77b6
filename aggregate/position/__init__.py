"""A position and what it is made of. It knows no rule, so every rules version shares it."""
