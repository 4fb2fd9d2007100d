"""A study's data: its files, and the `Dataset` that is made of them."""
