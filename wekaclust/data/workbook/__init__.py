"""Spreadsheet files: read through calamine, and written through XlsxWriter."""
