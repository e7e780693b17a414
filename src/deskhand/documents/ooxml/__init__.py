"""What xlsx, docx and pptx files share: a zip of XML parts that refer to each other."""
