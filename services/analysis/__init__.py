"""Games as DuckDB tables, and the questions that are asked of them."""
