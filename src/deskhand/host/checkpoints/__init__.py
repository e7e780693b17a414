"""What a workspace held before and after each step, and putting it back."""
