"""CSV and TSV as spreadsheets, R, pandas and Weka save them."""
