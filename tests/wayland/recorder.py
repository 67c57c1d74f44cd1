"""Fills the screen, and prints each button, scroll and key that it gets."""

import gi

gi.require_version("Gdk", "4.0")
gi.require_version("Gtk", "4.0")
from gi.repository import Gdk, GLib, Gtk


def report(*words):
    print(*words, flush=True)


def on_event(controller, _):
    event = controller.get_current_event()
    kind = event.get_event_type()
    if kind in (Gdk.EventType.BUTTON_PRESS, Gdk.EventType.BUTTON_RELEASE):
        _, x, y = event.get_position()
        verb = "press" if kind == Gdk.EventType.BUTTON_PRESS else "release"
        report(verb, event.get_button(), f"{round(x)},{round(y)}")
    elif kind == Gdk.EventType.SCROLL:
        report("scroll", event.get_deltas()[1])
    elif kind == Gdk.EventType.KEY_PRESS:
        report("key", Gdk.keyval_name(event.get_keyval()))
    return True


window = Gtk.Window(title="Recorder", child=Gtk.Label(label="Recorder"))
events = Gtk.EventControllerLegacy(propagation_phase=Gtk.PropagationPhase.CAPTURE)
events.connect("event", on_event)
window.add_controller(events)
window.fullscreen()
window.present()
GLib.MainLoop().run()
