"""The texts that `new` and `adopt` start from. A library's own take the place of the built-in ones."""

from __future__ import annotations

from skillsmith.findings import Finding, Unusable
from skillsmith.folders import TEMPLATES
from skillsmith.formats.skill_md import quoted
from skillsmith.logs.rows import Language
from skillsmith.store.home import Home


class Templates:
    def __init__(self, home: Home, language: Language | None = None) -> None:
        from jinja2 import FileSystemLoader, StrictUndefined
        from jinja2.sandbox import SandboxedEnvironment

        self.language = language or home.settings.language
        roots = (home.templates, TEMPLATES)
        self._environment = SandboxedEnvironment(
            loader=FileSystemLoader([root / self.language for root in roots], encoding="utf-8-sig"),
            undefined=StrictUndefined,
            keep_trailing_newline=True,
            trim_blocks=True,
        )
        self._environment.filters["quoted"] = quoted

    def render(self, file: str, **values: object) -> str:
        from jinja2 import TemplateError

        try:
            return self._environment.get_template(f"{file}.j2").render(values)
        except (TemplateError, UnicodeDecodeError) as error:
            message = f"cannot use the template {self.language}/{file}.j2: {error}"
            hint = "mend the library's copy, or remove it to use the built-in one"
            raise Unusable(Finding("template/invalid", message, hint=hint)) from None
