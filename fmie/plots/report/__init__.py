"""The interactive report: its numbers, its tables, and in page/ its template and scripts."""
