"""The JSON Schema of vendor files, for editors."""

import ast
import inspect
from itertools import pairwise
from typing import Any

from . import layout, markup, match, menus, vendor, writing


def json_schema() -> dict[str, Any]:
    """Nothing is required in it, because a file may give only the keys it overrides."""
    schema = vendor.Vendor.model_json_schema()
    _describe({**schema["$defs"], "Vendor": schema})
    _loosen(schema)
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **schema, "title": "lastword vendor"}


def _describe(models: dict[str, Any]) -> None:
    """From the string after each field. pydantic can do this too, but at every import."""
    for module in (layout, markup, match, menus, vendor, writing):
        for model in ast.parse(inspect.getsource(module)).body:
            for pair in pairwise(model.body) if isinstance(model, ast.ClassDef) else ():
                match model, *pair:
                    case ast.ClassDef(name), ast.AnnAssign(ast.Name(key)), ast.Expr(ast.Constant(str(text))):
                        owner = getattr(module, name)
                        for heir in (owner, *owner.__subclasses__()):
                            models[heir.__name__]["properties"][key]["description"] = inspect.cleandoc(text)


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
