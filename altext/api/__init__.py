"""altext for notebooks and programs. Import these names from `altext` itself."""
