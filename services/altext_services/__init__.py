"""Services: thin loops that connect the altext library to a bus."""
