"""Parquet files, through pyarrow."""
