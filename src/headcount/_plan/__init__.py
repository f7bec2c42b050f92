"""How much more evidence a narrower interval takes."""
