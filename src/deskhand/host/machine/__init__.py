"""What is the matter with this machine, and keeping it awake. `watch.Machine` is the way in."""
