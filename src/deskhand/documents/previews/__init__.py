"""Files as the app shows them."""
