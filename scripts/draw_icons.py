"""Redraw the app's PNG icons from web/public/icon.svg. Run it with the tests' Python, after changing that."""

import re
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

PUBLIC = Path(__file__).resolve().parent.parent / "web/public"
ICON = (PUBLIC / "icon.svg").read_text()
GROUND = re.findall(r'fill="(#\w+)"', ICON)[0]
# A system cuts a maskable icon to its own shape, and keeps only the middle 80% for sure.
ICONS = {"192": (192, ""), "512": (512, ""), "maskable": (512, f"padding: 10%; background: {GROUND}")}

with sync_playwright() as playwright:
    page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
    for name, (size, style) in ICONS.items():
        page.set_viewport_size({"width": size, "height": size})
        page.set_content(f'<body style="margin: 0; {style}">{ICON}')
        page.screenshot(path=PUBLIC / f"icon-{name}.png", omit_background=True)
