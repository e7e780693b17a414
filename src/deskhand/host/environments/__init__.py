"""What commands have to work with: Deskhand's toolkit, and each workspace's own packages."""
