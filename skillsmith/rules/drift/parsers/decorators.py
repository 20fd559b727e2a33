"""The options of click and typer, which both declare commands by decorating functions."""

from __future__ import annotations

import ast
from collections.abc import Iterator

from skillsmith.rules.drift.parsers.interface import Interface, Option
from skillsmith.rules.drift.parsers.syntax import Module, keyword, last_name

Function = ast.FunctionDef | ast.AsyncFunctionDef

_ENTRIES = ("command", "group", "callback")
_READY_MADE = {"version_option": "--version", "confirmation_option": "--yes", "password_option": "--password"}
_KNOWN = (*_ENTRIES, *_READY_MADE, "option", "argument", "help_option", "pass_context", "pass_obj")
_PLAIN_TYPES = {"str", "int", "float", "bool", "Path", "Optional", "List", "list", "Annotated", "Context"}


def read(module: Module) -> Interface:
    nodes = [node for statement in module.body for node in ast.walk(statement)]
    calls = [node for node in nodes if isinstance(node, ast.Call)]
    functions = [node for node in nodes if isinstance(node, Function)]
    is_typer = "import typer" in module.source or "from typer" in module.source
    run = {last_name(call.args[0]) for call in calls if is_typer and last_name(call) == "run" and call.args}
    options: list[Option] = []
    commands: set[str] = set()
    entries = 0
    complete = not any(_brings_more(call, module) for call in calls)
    for function in functions:
        entry = next((node for node in function.decorator_list if last_name(node) in _ENTRIES), None)
        if entry is None and function.name not in run:
            continue
        entries += 1
        command = _command_names(module, function, entry) if last_name(entry) == "command" else ()
        commands.update(command)
        complete &= all(last_name(node) in _KNOWN for node in function.decorator_list)
        found = _typer_options(module, function) if is_typer else _click_options(module, function)
        for option in found:
            complete &= bool(option.names)
            options.append(option._replace(command=command))
    if is_typer:
        options.append(Option(("--install-completion", "--show-completion"), 0))
    return Interface([option for option in options if option.names], complete and entries > 0, commands)


def _brings_more(call: ast.Call, module: Module) -> bool:
    """Whether a call may add commands or options that are not written out here."""
    if last_name(call) in ("add_command", "add_typer"):
        name = last_name(call.args[0]) if call.args else ""
        is_renamed = last_name(call) == "add_command" and bool(call.args[1:] or call.keywords)
        return is_renamed or not (module.defines(name) or f"\n{name} = typer.Typer(" in module.source)
    applied = isinstance(call.func, ast.Call) and last_name(call.func) in (*_ENTRIES, "option")
    return applied or (
        last_name(call) in (*_ENTRIES, "Typer") and bool(keyword(call, "cls") or keyword(call, "params"))
    )


def _command_names(module: Module, function: Function, entry: ast.expr | None) -> tuple[str, ...]:
    given = (entry.args[0] if entry.args else keyword(entry, "name")) if isinstance(entry, ast.Call) else None
    name = module.value(given) if given else function.name.lower().replace("_", "-")
    return (name,) if isinstance(name, str) else ()


def _click_options(module: Module, function: Function) -> Iterator[Option]:
    for call in function.decorator_list:
        kind = last_name(call)
        if isinstance(call, ast.Call) and kind.endswith("option"):
            declared = [module.value(node) for node in call.args]
            names = _flags(declared) or ((_READY_MADE[kind],) if kind in _READY_MADE else ())
            readable = kind != "option" or all(isinstance(name, str) for name in declared)
            default = module.value(keyword(call, "default"))
            yield Option((names or ("--help",)) if readable else (), call.lineno, default=default)


def _typer_options(module: Module, function: Function) -> Iterator[Option]:
    signature = function.args
    positional = [*[None] * (len(signature.args) - len(signature.defaults)), *signature.defaults]
    pairs = zip((*signature.args, *signature.kwonlyargs), (*positional, *signature.kw_defaults), strict=True)
    for parameter, default in pairs:
        hints = list(ast.walk(parameter.annotation)) if parameter.annotation else []
        marker = next(
            (
                node
                for node in (*hints, default)
                if isinstance(node, ast.Call) and last_name(node) in ("Option", "Argument")
            ),
            None,
        )
        alias = last_name(parameter.annotation)
        if marker is None and alias and alias not in _PLAIN_TYPES and f"class {alias}(" not in module.source:
            yield Option((), parameter.lineno)  # an alias may hide an Annotated option
        if last_name(marker) == "Argument" or (marker is None and default is None):
            continue
        declared = marker.args if marker else []
        if marker and marker is default:
            default, declared = declared[0] if declared else keyword(marker, "default"), declared[1:]
        value, texts = module.value(default), [module.value(node) for node in declared]
        name = parameter.arg.lower().replace("_", "-")
        is_switch = isinstance(value, bool) or any(
            last_name(node) == "bool" for node in hints if isinstance(node, ast.Name)
        )
        names = _flags(texts) or ((f"--{name}", f"--no-{name}") if is_switch else (f"--{name}",))
        yield Option(
            names if all(isinstance(text, str) for text in texts) else (), parameter.lineno, default=value
        )


def _flags(declared: list[object]) -> tuple[str, ...]:
    """`--shout/--no-shout` is two flags, and a word with no dash names the parameter."""
    parts = (part.strip() for text in declared if isinstance(text, str) for part in text.split("/"))
    return tuple(part for part in parts if part.startswith("-"))
