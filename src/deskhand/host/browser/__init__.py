"""A Chromium of Deskhand's own for each task, worked through Playwright."""
