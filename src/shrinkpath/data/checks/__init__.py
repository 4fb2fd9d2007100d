"""What the values of a study say about its columns. Each check returns sentences, for one stop."""
