"""An open model on this computer."""
