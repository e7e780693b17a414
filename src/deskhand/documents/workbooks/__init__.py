"""Spreadsheets: xlsx, xlsm, xls, xlsb and ods."""
