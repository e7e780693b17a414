"""Many accounts on one server: a desk for each, and what lies across them."""
