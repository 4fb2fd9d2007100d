"""Delimited text, Excel workbooks and Parquet."""
