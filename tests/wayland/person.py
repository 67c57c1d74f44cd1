"""The user's own keyboard and mouse, as a second device of GNOME's.

Each argument is one step: `move` moves the mouse for a second, `stay` keeps the devices plugged in,
and anything else is a chord of keysyms, such as `Alt_L+s`.
"""

import signal
import sys
import time

import gi

gi.require_version("Gdk", "4.0")
from gi.repository import Gdk, Gio

NAME = "org.gnome.Mutter.RemoteDesktop"
BUS = Gio.bus_get_sync(Gio.BusType.SESSION)


def proxy(path, interface):
    return Gio.DBusProxy.new_sync(BUS, 0, None, NAME, path, interface)


def move(session):
    for step in range(100):
        session.NotifyPointerMotionRelative("(dd)", 1 if step < 50 else -1, 0)
        time.sleep(0.01)


def press(session, chord):
    keys = [Gdk.keyval_from_name(name) for name in chord.split("+")]
    for key in keys:
        session.NotifyKeyboardKeysym("(ub)", key, True)
    for key in reversed(keys):
        session.NotifyKeyboardKeysym("(ub)", key, False)


path = proxy("/org/gnome/Mutter/RemoteDesktop", NAME).CreateSession()
session = proxy(path, f"{NAME}.Session")
session.Start()
for step in sys.argv[1:]:
    if step == "move":
        move(session)
    elif step == "stay":
        signal.pause()
    else:
        press(session, step)
    time.sleep(0.3)
