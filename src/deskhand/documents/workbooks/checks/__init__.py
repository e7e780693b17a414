"""What is looked for in a workbook before it is handed over."""
