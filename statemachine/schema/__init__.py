"""Vendor and settings files: read, merged over the shipped ones, and checked once, at the door."""
