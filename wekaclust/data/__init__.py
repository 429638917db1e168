"""Tables of rows, their statistics, and the files that they come from and go to."""
