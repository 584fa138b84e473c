"""Arithmetic, by walking a syntax tree. Nothing is ever executed."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Annotated, Any

from pydantic import Field

MOST_DIGITS, LONGEST = 1000, 500
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv, ast.Mod: operator.mod, ast.Pow: operator.pow,
    ast.USub: operator.neg, ast.UAdd: operator.pos,
}  # fmt: skip
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "abs": abs, "min": min, "max": max, "round": round, "sqrt": math.sqrt, "log": math.log,
    "exp": math.exp, "sin": math.sin, "cos": math.cos, "tan": math.tan,
}  # fmt: skip
_CONSTANTS = {"pi": math.pi, "e": math.e}
# The grammar is made from this, so a model cannot write a word in place of a number.
_SPELLING = rf"^([0-9+*/%^()., -]|{'|'.join([*_FUNCTIONS, *_CONSTANTS])})+$"


def calculate(expression: Annotated[str, Field(pattern=_SPELLING)]) -> str:
    """Does arithmetic with + - * / and ** for a power."""
    if len(expression) > LONGEST:
        raise ValueError(f"The expression is over {LONGEST} characters. Split it.")
    try:
        value = _value(ast.parse(expression.strip().replace("^", "**"), mode="eval").body)
    except (SyntaxError, RecursionError, MemoryError):
        raise ValueError("That is not an arithmetic expression.") from None
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _value(node: ast.expr) -> int | float:
    match node:
        case ast.Constant(value=int() | float() as number):
            return _bounded(number)
        case ast.Name(id=name) if name in _CONSTANTS:
            return _CONSTANTS[name]
        case ast.UnaryOp(op=sign, operand=operand) if type(sign) in _OPERATORS:
            return _bounded(_OPERATORS[type(sign)](_value(operand)))
        case ast.BinOp(left=left, op=sign, right=right) if type(sign) in _OPERATORS:
            first, second = _value(left), _value(right)
            if isinstance(sign, ast.Pow) and abs(first) > 1:
                _check_digits(second * math.log10(abs(first)))
            return _bounded(_OPERATORS[type(sign)](first, second))
        case ast.Call(func=ast.Name(id=name), args=given, keywords=[]) if name in _FUNCTIONS:
            arguments = [_value(argument) for argument in given]
            if name == "round" and arguments[1:]:
                _check_digits(abs(arguments[1]))
            return _bounded(_FUNCTIONS[name](*arguments))
    raise ValueError("Use numbers with no thousands separators, operators and brackets.")


def _bounded(number: Any) -> int | float:
    if not isinstance(number, int | float):
        raise ValueError("The result is not a real number.")
    _check_digits(math.log10(abs(number) or 1))
    return number


def _check_digits(digits: float) -> None:
    if not digits <= MOST_DIGITS:
        raise ValueError(f"The result is too large. The limit is {MOST_DIGITS:,} digits.")
