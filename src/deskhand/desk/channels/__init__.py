"""Chat channels: who is heard, what their words do, and what they are told."""
