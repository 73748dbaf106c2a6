"""`lastword models`: what a site's picker offers now."""

COMMANDS = ()
