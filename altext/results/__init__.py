"""What users take away: tables, model files and plots."""
