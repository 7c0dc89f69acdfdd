"""How a service keeps going, and says so."""
