"""The text of study.yaml as a codebook. Every scalar is text, so `Yes`, `No` and `None` are labels."""

from typing import Any

import yaml
from pydantic import ValidationError

from dissensus.core.codebook import Codebook
from dissensus.core.errors import DataError, clip
from dissensus.core.rule_checks import Place, faults

_SHAPES = {
    "model_type": "keys with values, such as prompt: ...",
    "dict_type": "keys with values, such as name: ...",
    "tuple_type": "a list",
    "string_type": 'plain text (put quotes around text that holds ": ")',
}


class _Loader(yaml.BaseLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:  # YAML would let the second silently win
                raise yaml.MarkedYAMLError(
                    problem=f'"{key.value}" is given twice', problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


def parse_codebook(text: str, source: str = "study.yaml") -> Codebook:
    try:
        content = yaml.load(text, _Loader) or {}
        # A key with nothing after it is as good as left out.
        book = Codebook.model_validate(
            {k: v for k, v in content.items() if v} if isinstance(content, dict) else content
        )
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise DataError(
            f"{source}{line}: {error.problem}.\n"
            'Use plain spaces and no tabs, give each key once, and put quotes around text that holds ": ", "?" or "#".'
        ) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise DataError(f"{source} is not YAML: {clip(str(error), 200)}") from None
    except ValidationError as error:
        raise _fault(text, source, *_explain(error)) from None
    for place, message in faults(book):
        raise _fault(text, source, place, message)
    return book


def _explain(error: ValidationError) -> tuple[Place, str]:
    first = error.errors()[0]
    if first["type"] == "value_error":
        message, *key = first["ctx"]["error"].args
        return (*first["loc"], *key), message
    if first["type"] == "missing":
        return first["loc"][:-1], f'the key "{first["loc"][-1]}" is missing. Add it.'
    wanted = f"It should be {_SHAPES[first['type']]}" if first["type"] in _SHAPES else first["msg"]
    return first["loc"], f'found "{clip(str(first["input"]))}". {wanted.replace("Input", "It")}.'


def _fault(text: str, source: str, place: Place, message: str) -> DataError:
    """An error that names the line and keys of a place, as far as the text has them."""
    node, line = yaml.compose(text, _Loader), 0
    keys: list[str] = []
    for step in place:
        if isinstance(node, yaml.MappingNode):
            pairs = node.value[step : step + 1] if isinstance(step, int) and keys[-1:] == ["options"] else []
            if pairs := pairs or [pair for pair in node.value if pair[0].value == step]:
                key, node = pairs[0]
                line = key.start_mark.line
                keys.append(key.value)
        elif isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
            node = node.value[step]
            line = node.start_mark.line
    return DataError(f"{source}, line {line + 1}{' (' + '.'.join(keys) + ')' if keys else ''}: {message}")
