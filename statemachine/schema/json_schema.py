"""The JSON Schema of vendor files, for editors."""

import json
import subprocess
import sys
from typing import Any

# pydantic takes descriptions from the string after each field, but only as a class is made, and slowly.
# So the models are made again, with that switched on, in a process of their own.
_PROGRAM = """
import json
from lastword.schema.base import Model
Model.model_config["use_attribute_docstrings"] = True
from lastword.schema.vendor import Vendor
print(json.dumps(Vendor.model_json_schema()))
"""


def json_schema() -> dict[str, Any]:
    """Nothing is required in it, because a file may give only the keys it overrides."""
    schema = json.loads(subprocess.check_output([sys.executable, "-P", "-c", _PROGRAM]))
    parts = schema["$defs"]
    schema["properties"] = parts["Layout"]["properties"] | schema["properties"]
    parts["Places"] = {"anyOf": [parts["Places"], parts["Places"]["properties"]["turn"].copy()]}
    schema = json.loads(json.dumps(schema))  # No part is shared from here on.
    _loosen(schema)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "lastword vendor"}


def _loosen(node: Any) -> None:
    if isinstance(node, dict):
        for child in list(node.values()):
            _loosen(child)
        if isinstance(node.get("title"), str):
            del node["title"]
        node.pop("required", None)
        node.pop("default", None)
        if node.get("type") == "array":
            node["anyOf"] = [node["items"], {"type": node.pop("type"), "items": node.pop("items")}]
    elif isinstance(node, list):
        for child in node:
            _loosen(child)
