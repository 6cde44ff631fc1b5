"""The `template` system: a user's template file, a shipped one that fits the data, or a plain sentence per record."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

from msgspec import structs

from c2t.errors import C2TError
from c2t.facts.cells import ENTITY
from c2t.generation import Generation, Span, TokenSpan, trace
from c2t.progress import log
from c2t.records import Example, Plan, Record
from c2t.schema import Schema
from c2t.settings import option
from c2t.style import Style
from c2t.systems import Request, State, Stored, Training
from c2t.tokens import GLUE, Tokeniser
from decoders.baselines.planned import planned_records
from decoders.baselines.slots import Piece, written
from decoders.baselines.template_file import LONGEST, TemplateFile

SHIPPED = Path(__file__).parent / "templates"


@dataclass(frozen=True)
class TemplateSettings:
    """Settings of the `template` system."""

    file: str | None = option(None, "A template file (TOML); else a shipped one that fits, or a sentence per record.")


class Template:
    """Fills a template. It learns nothing from the texts but their style."""

    Settings: ClassVar[type] = TemplateSettings
    presets: ClassVar[Mapping[str, Mapping[str, Any]]] = {"paper": {}}

    def __init__(self, template: TemplateFile | None, schema: Schema, tokeniser: Tokeniser) -> None:
        self._template = template
        self._schema = schema
        self._tokeniser = tokeniser

    @classmethod
    def train(cls, training: Training, settings: TemplateSettings) -> Self:
        """Choose the template, and refuse one that names what the data lacks."""
        template: TemplateFile | None
        if settings.file:
            template = _read(Path(settings.file))
            if misfit := next(template.misfits(training.schema), None):
                raise C2TError(f"{template.name}: {misfit}")
        else:
            shipped = map(_read, sorted(SHIPPED.glob("*.toml")))
            template = next((one for one in shipped if not any(one.misfits(training.schema))), None)
            used = template.name if template else "a plain sentence for each record"
            log.info("using %s; --set file=TEMPLATE.toml takes your own template", used)
        return cls(template, training.schema, training.tokeniser)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        """The template is kept in the model, so its file is no longer needed."""
        source = stored.state.data["source"]
        return cls(TemplateFile(source, "the model's template") if source else None, stored.schema, stored.tokeniser)

    def state(self) -> State:
        """The template's text."""
        return State({"source": self._template and self._template.source})

    def generate(self, examples: Sequence[Example], request: Request) -> list[list[Generation]]:
        """One text for each example."""
        return [[self._filled(example) or self._shortened(example, request.style)] for example in examples]

    def _filled(self, example: Example) -> Generation | None:
        if not self._template:
            return None
        generation = _join(example.id, self._template.render(planned_records(example)))
        if not generation.text:
            log.warning("%s: no sentence of the template fits, so the records are listed", example.where)
        return generation if generation.text else None

    def _shortened(self, example: Example, style: Style) -> Generation:
        """The plain text, less as many of its last fields as the style's length demands and does not require."""
        records = planned_records(example)
        required = style.required(example)
        spare = [(i, name) for i, record in records.items() for name in record.fields if (i, name) not in required]
        plain = self._plain(example.id, records)
        while spare and style.max_characters and len(plain.text) > style.max_characters:
            index, name = spare.pop()
            fields = {other: value for other, value in records[index].fields.items() if other != name}
            records[index] = structs.replace(records[index], fields=fields)
            if not fields and len(records) > 1 and (index, None) not in required:
                del records[index]
            plain = self._plain(example.id, records)
        return plain

    def _plain(self, example_id: str, records: Mapping[int, Record]) -> Generation:
        """A sentence such as "Temperature: min 9, max 21." for each record, in the style of the training texts."""
        tokens: list[str] = []
        spans: list[TokenSpan] = []
        glue = GLUE if self._tokeniser.natural else ""

        def say(text: str, index: int, field: str | None) -> None:
            if words := self._tokeniser.pieces(text):
                spans.append(TokenSpan(len(tokens), len(tokens) + len(words), index, field))
                tokens.extend(words)

        for index, record in records.items():
            known = self._schema.types.get(record.type, record.fields)
            say(record.entity or record.type.replace("_", " "), index, ENTITY if record.entity else None)
            for position, name in enumerate(name for name in record.fields if name in known):
                tokens += [glue + ("," if position else ":"), *self._tokeniser.pieces(name.replace("_", " "))]
                say(written(record.fields[name]), index, name)
            tokens.append(glue + ".")
        return trace(example_id, tokens, spans, self._tokeniser)


def _read(path: Path) -> TemplateFile:
    try:
        with path.open(encoding="utf-8-sig") as file:
            return TemplateFile(file.read(LONGEST + 1), str(path))
    except (OSError, UnicodeDecodeError) as error:
        raise C2TError(f"{path}: {getattr(error, 'strerror', error)}") from None


def _join(example_id: str, sentences: Iterable[list[Piece]]) -> Generation:
    text = ""
    spans: list[Span] = []
    plan: Plan = []
    for pieces in sentences:
        text += " " if text else ""
        for words, cell in pieces:
            if cell and words.strip():
                start = len(text) + len(words) - len(words.lstrip())
                spans.append(Span(start, start + len(words.strip()), *cell))
            text += words
        if records := dict.fromkeys(cell[0] for _, cell in pieces if cell):
            plan.append(list(records))
    return Generation(example_id, text, plan, spans)
