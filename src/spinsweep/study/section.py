"""What all sections of a study share: forgiving keys, and typed fields that read forgiving values."""

from collections.abc import Callable, Mapping
from typing import Annotated, Any, ClassVar, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from spinsweep.study.faults import Fault, plain_word, shown, suggestion
from spinsweep.study.values import read_choice, read_count, read_real


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        defer_build=True,
        model_title_generator=lambda section: section.__name__.removesuffix("Section"),
        field_title_generator=lambda key, field: field.alias or key,
    )

    # The key that a lone value stands for, as in `model: ising`.
    main_key: ClassVar[str | None] = None

    def __setstate__(self, state: dict[Any, Any]) -> None:
        """An earlier release's pickle lacks the keys that have been added since."""
        whole = self.model_construct(**state["__dict__"])
        private = whole.__pydantic_private__ and whole.__pydantic_private__ | (state["__pydantic_private__"] or {})
        super().__setstate__(state | {"__dict__": dict(whole), "__pydantic_private__": private})

    @model_validator(mode="before")
    @classmethod
    def _tidy(cls, given: Any) -> Any:
        return given if isinstance(given, cls) else cls.tidied(given)

    @classmethod
    def tidied(cls, given: Any) -> dict[str, Any]:
        """The given values under their proper keys. A key with no value counts as absent."""
        if isinstance(given, str) and cls.main_key:
            given = {cls.main_key: given}
        if not isinstance(given, Mapping):
            raise Fault(
                f"{shown(given)} is not a section; write `key: value` with keys from {', '.join(cls.model_fields)}"
            )
        values: dict[str, Any] = {}
        for spelling, value in given.items():
            key = cls.proper_key(plain_word(spelling), value)
            if key not in cls.model_fields:
                raise Fault(f"unknown key; {cls.advice(key)}", str(spelling)[:60])
            if key in values:
                raise Fault("this key is given twice; remove one", key)
            values[key] = value
        return {key: value for key, value in values.items() if not _is_empty(value)}

    @classmethod
    def proper_key(cls, word: str, value: object) -> str:
        return word

    @classmethod
    def advice(cls, word: str) -> str:
        """The fix for an unknown key."""
        if ":" in word:
            return "put a space after the colon"
        homes = [f"{name}.{word}" for name, section in _sections().items() if word in section.model_fields]
        return f"did you mean {' or '.join(homes)}?" if homes else suggestion(word, cls.model_fields)


def _sections() -> dict[str, type[Section]]:
    suffix = "Section"
    named = (section for section in Section.__subclasses__() if section.__name__.endswith(suffix))
    return {section.__name__.removesuffix(suffix).lower(): section for section in named}


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, Mapping | str) and not value)


def reads(read: Callable[[Any], Any], forms: Any = None) -> BeforeValidator:
    """A field's reader. `forms` is the type that editors and Prefect's form offer, if not the field's own."""
    return BeforeValidator(read) if forms is None else BeforeValidator(read, json_schema_input_type=forms)


def count(least: int, most: int) -> BeforeValidator:
    return reads(lambda value: read_count(value, least, most), Annotated[int, Field(ge=least, le=most)])


def real(*bounds: float) -> BeforeValidator:
    limits: dict[str, Any] = dict(zip(("ge", "le"), bounds, strict=False))
    return reads(lambda value: read_real(value, *bounds), Annotated[float, Field(**limits)])


def choice(literal: Any, *, optional: bool = False) -> BeforeValidator:
    return reads(lambda value: read_choice(value, get_args(literal)), literal | None if optional else literal)
