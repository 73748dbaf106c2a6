"""Writing a vendor file from a few watched exchanges."""
