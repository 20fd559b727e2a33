"""Follow a script's argparse calls in the order that they are written."""

from __future__ import annotations

import ast
from collections.abc import Iterable

from skillsmith.rules.drift.parsers.interface import Interface, Option
from skillsmith.rules.drift.parsers.syntax import Module, keyword, last_name

Command = tuple[str, ...]

_GROUPS = ("add_argument_group", "add_mutually_exclusive_group", "add_subparsers")
_HARMLESS = ("print", "ArgumentParser", "add_parser", "set_defaults", "isinstance")
_PRINTING = ("error", "exit", "print_help", "print_usage", "format_help", "format_usage")


def read(module: Module) -> Interface:
    reader = _Reader(module)
    reader.follow(module.body, {})
    options = [
        option._replace(
            default=None if _destinations(option) & reader.overridden else option.default,
            command=() if reader.branches.intersection(option.command) else option.command,
        )
        for option in reader.options
    ]
    complete = reader.complete and reader.has_parser and "parse_args" in module.source
    return Interface(options, complete, reader.commands - reader.branches, reader.abbreviates)


class _Reader:
    def __init__(self, module: Module) -> None:
        self.module = module
        self.options: list[Option] = []
        self.commands: set[str] = set()
        self.branches: set[str] = set()
        """The subcommands that have subcommands. Only the innermost ones narrow the options."""
        self.overridden: set[str | None] = set()
        self.complete = True
        self.has_parser = False
        self.abbreviates = True
        self.parser_classes = _parser_classes(module)

    def follow(self, nodes: Iterable[ast.AST], parsers: dict[str, Command]) -> None:
        """`parsers` holds the variables that are a parser or a part of one, each with its subcommand."""
        for node in nodes:
            if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
                given = {argument.arg for argument in (*node.args.args, *node.args.kwonlyargs)}
                outer = {name: command for name, command in parsers.items() if name not in given}
                self.follow(node.body, outer)
            elif isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, ast.Call):
                command = self.call(node.value, parsers)
                name = last_name(node.targets[0] if isinstance(node, ast.Assign) else node.target)
                if command is None:
                    parsers.pop(name, None)
                else:
                    parsers[name] = command
            elif isinstance(node, ast.Call):
                self.call(node, parsers)
            elif not isinstance(node, ast.Constant | ast.Name | ast.JoinedStr):
                if isinstance(node, ast.For):
                    parsers.pop(last_name(node.target), None)
                self.follow(ast.iter_child_nodes(node), parsers)

    def call(self, call: ast.Call, parsers: dict[str, Command]) -> Command | None:
        """Note what a call declares. If it makes a parser or a group, the subcommand that this is for."""
        method = "ArgumentParser" if last_name(call) in self.parser_classes else last_name(call)
        receiver = call.func.value if isinstance(call.func, ast.Attribute) else None
        owner = (
            self.call(receiver, parsers)
            if isinstance(receiver, ast.Call)
            else parsers.get(last_name(receiver))
        )
        if method == "add_argument":
            self.declare(call, owner or ())
        elif method in _GROUPS:
            self.branches.update(owner if owner and method == "add_subparsers" else ())
            return owner or ()
        elif method in ("ArgumentParser", "add_parser"):
            return self.parser(call, parsers)
        elif method == "set_defaults":
            self.overridden.update(given.arg for given in call.keywords)
        else:
            given = [*call.args, *(given.value for given in call.keywords)]
            names = (last_name(node) for node in given if not isinstance(node, ast.Call))
            if any(name in parsers or name.endswith(("parser", "parsers")) for name in names):
                self.complete &= self.module.defines(method) or method in _HARMLESS
            self.follow(given, parsers)
        return None

    def parser(self, call: ast.Call, parsers: dict[str, Command]) -> Command:
        if parents := keyword(call, "parents"):
            listed = parents.elts if isinstance(parents, ast.List | ast.Tuple) else [parents]
            self.complete &= all(
                last_name(node) in parsers or self.module.defines(last_name(node)) for node in listed
            )
        if last_name(call) != "add_parser":
            self.has_parser = True
            is_strict = self.module.value(keyword(call, "allow_abbrev")) is False
            self.abbreviates &= not is_strict or "add_subparsers" in self.module.source
            return ()
        name = self.module.value(call.args[0] if call.args else keyword(call, "name"))
        command = (name, *self.module.words(keyword(call, "aliases"))) if isinstance(name, str) else ()
        self.commands.update(command)
        return command

    def declare(self, call: ast.Call, command: Command) -> None:
        values = [self.module.value(node) for node in call.args]
        self.complete &= bool(values) and all(isinstance(value, str) for value in values)
        names = tuple(value for value in values if isinstance(value, str) and value.startswith("-"))
        if last_name(keyword(call, "action")) == "BooleanOptionalAction":
            names += tuple(f"--no-{name[2:]}" for name in names if name.startswith("--"))
        if names:
            default = self.module.value(keyword(call, "default"))
            choices = self.module.words(keyword(call, "choices"))
            self.options.append(Option(names, call.lineno, command, default, choices))


def _parser_classes(module: Module) -> set[str]:
    """The script's subclasses of ArgumentParser that change only what it prints."""
    return {
        node.name
        for node in module.body
        if isinstance(node, ast.ClassDef)
        and [last_name(base) for base in node.bases] == ["ArgumentParser"]
        and all(method.name in _PRINTING for method in node.body if isinstance(method, ast.FunctionDef))
    }


def _destinations(option: Option) -> set[str]:
    return {name.lstrip("-").replace("-", "_") for name in option.names}
