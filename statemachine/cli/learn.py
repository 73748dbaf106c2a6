"""`lastword learn`: a vendor file from a few watched exchanges."""

COMMANDS = ()
