"""From the text cells of a CSV file or a worksheet to attributes and numbers."""
