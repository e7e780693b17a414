"""Other computers: enrolling and reaching them, and waiting for them."""
