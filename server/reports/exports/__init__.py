"""Statements, the journal, withdrawals and reports as CSV and XLSX files."""
