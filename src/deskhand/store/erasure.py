"""What is left of an event when a payload of it has been erased."""

from dataclasses import replace

from deskhand.core.codec import canonical
from deskhand.core.events import Configured, Event, ModelReplied, StepAdded, StepEnded, TaskCreated
from deskhand.core.messages import Call

ERASED = "[erased]"


def remains(event: Event) -> Event:
    """The marker will do for text. It must not be run as an argument, or sent as an image."""
    match event:
        case ModelReplied(message=message):
            # The provider would refuse its own signatures, which were for what is gone.
            return replace(event, message=replace(message, calls=tuple(map(_call, message.calls)), echo={}))
        case StepAdded(call=call):
            return replace(event, call=_call(call))
        case StepEnded(result=result, images=images):
            kept = tuple(image for image in images if image.base64 != ERASED)
            return replace(
                event, result=result + f"\nImage: {ERASED}" * (len(images) - len(kept)), images=kept
            )
        case TaskCreated(setup=setup) | Configured(setup) if setup.memory == ERASED:
            return replace(event, setup=replace(setup, memory=""))
        case _:
            return event


def _call(call: Call) -> Call:
    erased = canonical(ERASED) in canonical(call.arguments)
    return replace(call, broken="Its arguments were erased from the record.") if erased else call
