"""The steps of `read_table`: a file into rows, the header among them, cells into numbers, a frame."""
