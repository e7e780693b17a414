"""The steps from a document to a picture of it."""
