"""A program that draws its own buttons, and tells accessibility nothing."""

import sys

import xcffib
from PIL import Image, ImageDraw, ImageFont
from xcffib import xproto

WIDTH, ROW = 240, 60
labels = sys.argv[1:]
height, font = ROW * len(labels), ImageFont.load_default(22)
x = xcffib.connect()
screen, window, pen = x.get_setup().roots[0], x.generate_id(), x.generate_id()
picture = Image.new("RGB", (WIDTH, height), "white")
for row, label in enumerate(labels):
    ImageDraw.Draw(picture).text((20, row * ROW + 18), label, "black", font)
# As its background, the words are there from the moment that the window is.
data, ground = picture.tobytes("raw", "BGRX"), x.generate_id()
x.core.CreatePixmap(24, ground, screen.root, WIDTH, height)
x.core.CreateGC(pen, ground, 0, [])
x.core.PutImage(xproto.ImageFormat.ZPixmap, ground, pen, WIDTH, height, 0, 0, 0, 24, len(data), data)
given = xproto.CW.BackPixmap | xproto.CW.EventMask, [ground, xproto.EventMask.ButtonPress]
x.core.CreateWindow(24, window, screen.root, 0, 0, WIDTH, height, 0, 1, 0, *given)


def entitle(title):
    x.core.ChangeProperty(0, window, xproto.Atom.WM_NAME, xproto.Atom.STRING, 8, len(title), title)


entitle("Painted")
x.core.MapWindow(window)
while True:
    x.flush()
    if isinstance(event := x.wait_for_event(), xproto.ButtonPressEvent):
        entitle(f"Clicked {labels[event.event_y // ROW]}")
