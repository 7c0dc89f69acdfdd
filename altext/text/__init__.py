"""From raw text to what the two readers see."""
