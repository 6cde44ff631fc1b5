"""Why an editor should look at a text."""

from c2t.facts.lexicon import Lexicon
from c2t.facts.usage import value_key
from c2t.generation import Generation
from c2t.model import Part
from c2t.readers.cells import ROW, spelling
from c2t.records import Example, Record, Value
from c2t.style.rules import Style, stated

_USUALLY = 0.5  # the share of a field's cells that the training texts state


class Reviewer:
    """Compares a text's input with the data that its system learnt from."""

    def __init__(self, part: Part, style: Style) -> None:
        self._schema, self._style = part.description.schema, style
        state = part.system.state()
        self._lexicon = None
        if "lexicon" in state.data:
            self._lexicon = Lexicon.restore(state.part("lexicon"), self._schema, part.description.tokeniser)

    def reasons(self, example: Example, generation: Generation) -> list[str]:
        """What is unknown, missing, unseen, out of range or omitted, for an example that conforms to the schema."""
        found = list(self._schema.unknown(example.records))
        said = stated(generation)
        omitted = []
        for index, record in enumerate(example.records):
            seen = self._schema.seen.get(record.type, {})
            owner = "" if record.type == ROW else f"{record.entity or record.type} "
            found += [
                f"{owner}{name} is empty, as it never was in the training data"
                for name in seen
                if seen[name].always and name not in record.fields and not self._style.hides(record.type, name)
            ]
            for name, value in record.fields.items():
                if name not in seen or self._style.hides(record.type, name):
                    continue
                label = owner + name
                for item in value if isinstance(value, list) else [value]:
                    if surprise := seen[name].surprise(item):
                        found.append(f"{label} {item!r} {surprise}")
                if (index, name) not in said and self._is_expected(record, name, value):
                    omitted.append(f"{label} ({spelling(value)})")
        found += [f"omits {', '.join(omitted)}"] if omitted else []
        return list(dict.fromkeys(found))

    def _is_expected(self, record: Record, name: str, value: Value) -> bool:
        """Whether writers mostly state this field; for a yes or no, whether they have words for it."""
        if self._lexicon is None:
            return value is not False
        use = self._lexicon.field(record.type, name)
        if isinstance(value, bool):
            return value_key(value) in use.written
        return use.stated >= _USUALLY
