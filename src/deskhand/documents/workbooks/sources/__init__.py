"""Each spreadsheet format as a `Book`.

calamine gives error cells as blanks, drops number formats, and allocates the whole rectangle round a
stray cell. openpyxl takes ten seconds for a million cells.
"""
