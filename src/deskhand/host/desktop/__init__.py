"""Programs with windows, on the user's desktop or on a private one. `hand.Desktops` is the way in."""
