"""The skim reader's features, and linear maps on them."""
